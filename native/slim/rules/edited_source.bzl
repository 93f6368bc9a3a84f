"""Changes to a third-party source file, made on a copy at build time."""

def _edited_source(ctx):
    # The copy keeps the file's name, by which the report tells whose code a symbol is.
    edited = ctx.actions.declare_file("edited/" + ctx.file.src.basename)
    edits = {
        "patches": [patch.path for patch in ctx.files.patches],
        "cut_types": ctx.attr.cut_types,
        "kept_functions": ctx.attr.kept_functions,
        "kept_cases": ctx.attr.kept_cases,
        "without_object_api": ctx.attr.without_object_api,
        "includes": ctx.attr.includes,
    }
    ctx.actions.run(
        executable = "/usr/bin/python3",
        arguments = [ctx.file._script.path, ctx.file.src.path, edited.path, json.encode(edits)],
        inputs = [ctx.file._script, ctx.file.src] + ctx.files.patches,
        outputs = [edited],
        mnemonic = "EditSource",
        progress_message = "Editing " + ctx.file.src.basename,
    )
    return [DefaultInfo(files = depset([edited]))]

edited_source = rule(
    doc = """Makes the edits in the order of the attributes below, and fails if one misses.

    Each finds its place by text and not by line, so it survives a user's patch to the same file.
    """,
    implementation = _edited_source,
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "patches": attr.label_list(allow_files = [".patch"], doc = "Fixed changes to this one file."),
        "cut_types": attr.string_list(doc = "Tensor types, such as int8, whose code becomes unreachable."),
        "kept_functions": attr.string_list(doc = "The only Register_ functions that other files call."),
        "kept_cases": attr.string_list_dict(doc = "For a prefix of op constants, the ops that keep their `case`."),
        "without_object_api": attr.bool(doc = "Whether to drop the functions of FlatBuffers' object API."),
        "includes": attr.string_list(doc = "Our headers that the edits need, to be included first."),
        "_script": attr.label(default = ":edit.py", allow_single_file = True),
    },
)
