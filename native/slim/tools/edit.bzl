"""Small changes to third-party sources, made on a copy at build time."""

def _edited_source(ctx):
    edited = ctx.actions.declare_file("edited/" + ctx.file.src.basename)
    replacements = dict(ctx.attr.replace)
    replacements.update({anchor: text + anchor for anchor, text in ctx.attr.before.items()})
    ctx.actions.run(
        executable = "/usr/bin/python3",
        arguments = [
            ctx.file._script.path,
            ctx.file.src.path,
            edited.path,
            json.encode({"includes": ctx.attr.includes, "replace": replacements, "substitute": ctx.attr.substitute}),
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
        "substitute": attr.string_dict(doc = "The same for regular expressions, which need not match."),
        "_script": attr.label(default = ":edit.py", allow_single_file = True),
    },
)

def without_types(types):
    """Substitutions after which a kernel's code for these types is unreachable."""
    if not types:
        return {}
    names = "kTfLite(?i:%s)" % "|".join(types)
    return {"case %s:" % names: "", r"([=!]=\s*)%s\b" % names: r"\1kCut"}

def only_cases(prefix, ops):
    """A substitution that leaves only these ops in every switch over the constants named `prefix`."""
    names = "|".join([op.replace("_", "_?") for op in ops])
    return {r"case %s(?!(?i:%s):)\w+:" % (prefix, names): ""}

def only_functions(names):
    """A substitution that leaves a kernel's other variants uncompiled, unless these call them."""
    return {r"(?m)^(?=TfLiteRegistration\* (?!(%s)\()Register_\w+\(\) \{)" % "|".join(names): "inline "}

def _grouped_source(ctx):
    group = ctx.actions.declare_file("grouped/%s.cc" % ctx.label.name)
    ctx.actions.write(group, "".join(['#include "%s"\n' % source.path for source in ctx.files.srcs]))
    return [DefaultInfo(files = depset([group]))]

_group = rule(implementation = _grouped_source, attrs = {"srcs": attr.label_list(allow_files = True)})

def grouped_library(name, srcs, copts, **arguments):
    """A cc_library compiled as one file. Small files spend most of their time on the same headers."""
    _group(name = name + "-group", srcs = srcs)
    native.cc_library(name = name, srcs = [name + "-group"], textual_hdrs = srcs, copts = copts + ["-iquote."], **arguments)
