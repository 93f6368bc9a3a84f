"""Stands in for what only a download could bring to the Flex and GPU libraries.

The targets are empty, so they serve Bazel's analysis and nothing more.
"""

_LIBRARIES = {
    "double_conversion": ["double-conversion"],
    "gif": ["gif"],
    "highwayhash": ["sip_hash"],
    "icu": ["common", "headers"],
    "libjpeg_turbo": ["jpeg"],
    "ml_dtypes": ["float8"],
    "nsync": ["nsync_cpp", "nsync_headers"],
    "opencl_headers": ["opencl_headers"],
    "png": ["png"],
    "snappy": ["snappy"],
    "vulkan_headers": ["vulkan_headers", "vulkan_headers_no_prototypes"],
    "zlib": ["zlib"],
}

# The tree loads these macros for targets that Android does not need.
_MACROS = {
    "build_bazel_rules_apple": ("apple", {
        "ios.bzl": ["ios_static_framework", "ios_unit_test"],
        "macos.bzl": ["macos_dylib"],
    }),
    "io_bazel_rules_closure": ("closure", {"defs.bzl": ["closure_proto_library"]}),
}

_PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'

_PROTOBUF = """
load(":protobuf.bzl", "proto_gen")
%s
cc_binary(name = "protoc")
cc_library(name = "protobuf")
cc_library(name = "protobuf_headers")
cc_library(name = "protobuf_lite")
cc_library(name = "cc_wkt_protos")
proto_gen(name = "cc_wkt_protos_genproto", protoc = ":protoc")
""" % _PUBLIC

def _write_files(ctx):
    for name, text in ctx.attr.texts.items():
        ctx.file(name, text)
    for name, source in ctx.attr.links.items():
        ctx.symlink("%s/%s" % (ctx.workspace_root, source), name)

_repository = repository_rule(
    implementation = _write_files,
    attrs = {"links": attr.string_dict(), "texts": attr.string_dict()},
)

def stand_ins_for_downloads():
    """Declares each under the name that a 2.14 tree uses for it."""
    for name, targets in _LIBRARIES.items():
        libraries = ['cc_library(name = "%s")\n' % target for target in targets]
        _repository(name = name, texts = {"BUILD": _PUBLIC + "".join(libraries)})
    _repository(
        name = "com_google_protobuf",
        links = {"protobuf.bzl": "third_party/systemlibs/protobuf.bzl"},
        texts = {"BUILD": _PROTOBUF},
    )
    for name, (package, macros_by_file) in _MACROS.items():
        texts = {
            "%s/%s" % (package, file): "".join(["def %s(**_arguments):\n    pass\n" % macro for macro in macros])
            for file, macros in macros_by_file.items()
        }
        _repository(name = name, texts = texts | {package + "/BUILD": ""})
