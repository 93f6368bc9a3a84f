"""Small changes to third-party sources, made on a copy at build time."""

def _edited_source(ctx):
    edited = ctx.actions.declare_file("edited/%s.%s" % (ctx.label.name, ctx.file.src.extension))
    replacements = dict(ctx.attr.replace)
    replacements.update({anchor: text + anchor for anchor, text in ctx.attr.before.items()})
    ctx.actions.run(
        executable = "/usr/bin/python3",
        arguments = [
            ctx.file._script.path,
            ctx.file.src.path,
            edited.path,
            json.encode({"includes": ctx.attr.includes, "replace": replacements}),
        ],
        inputs = [ctx.file._script, ctx.file.src],
        outputs = [edited],
        mnemonic = "EditSource",
        progress_message = "Editing " + ctx.file.src.basename,
    )
    return [DefaultInfo(files = depset([edited]))]

edited_source = rule(
    doc = "Edits are anchored by text, not by line, so they survive a user's patches to the same file.",
    implementation = _edited_source,
    attrs = {
        "src": attr.label(allow_single_file = True),
        "includes": attr.string_list(doc = "Headers to include first."),
        "before": attr.string_dict(doc = "Text to insert before each anchor."),
        "replace": attr.string_dict(doc = "Text to put in place of each anchor."),
        "_script": attr.label(default = ":edit.py", allow_single_file = True),
    },
)
