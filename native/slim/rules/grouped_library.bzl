"""A library whose sources are compiled as one file."""

def _including_file(ctx):
    group = ctx.actions.declare_file("grouped/%s.cc" % ctx.label.name)
    includes = ['#include "%s"\n' % source.path for source in ctx.files.srcs]
    ctx.actions.write(group, "".join(includes))
    return [DefaultInfo(files = depset([group]))]

_group = rule(
    implementation = _including_file,
    attrs = {"srcs": attr.label_list(allow_files = True)},
)

def grouped_library(name, srcs, copts, **arguments):
    """Declares a cc_library that parses its headers once. Small files spend most of their time on them."""

    # builder/artifacts/size_breakdown.py knows these objects by the name NAME-group.cc.
    _group(name = name + "-group", srcs = srcs)
    native.cc_library(
        name = name,
        srcs = [name + "-group"],
        textual_hdrs = srcs,
        copts = copts + ["-iquote."],
        **arguments
    )
