"""An action that does nothing with its inputs, which must reach the server all the same."""

def _upload(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".done")
    ctx.actions.run_shell(inputs = ctx.files.srcs, outputs = [output], command = ": > " + output.path)
    return DefaultInfo(files = depset([output]))

upload = rule(_upload, attrs = {"srcs": attr.label_list(allow_files = True)})
