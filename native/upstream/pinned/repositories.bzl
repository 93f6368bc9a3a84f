"""The repositories that TensorFlow Lite's BUILD files name, made from what the image holds."""

def _absolute(ctx, path):
    """A relative path starts from the workspace."""
    return ctx.path(path if path.startswith("/") else "%s/%s" % (ctx.workspace_root, path))

def _link_contents(ctx):
    if ctx.attr.folder:
        for child in _absolute(ctx, ctx.attr.folder).readdir():
            ctx.symlink(child, child.basename)
    for name, source in ctx.attr.files.items():
        ctx.symlink(_absolute(ctx, source), name)

_linked_repository = repository_rule(
    doc = "Links to a folder's contents, and to single files of the workspace under other names.",
    implementation = _link_contents,
    attrs = {"files": attr.string_dict(), "folder": attr.string()},
)

_HERE = "tflite_builder/pinned/"
_SLIM = "tflite_builder/slim/"
_SYSTEM = "third_party/systemlibs/"

def pinned_repositories():
    """Declares each under the name that a 2.14 tree uses for it."""
    for name, folder in {
        # These come with their own BUILD files.
        "bazel_skylib": "/opt/sources/skylib/share/bazel/tools/skylib",
        "com_google_absl": "/opt/whole/abseil",
        "gemmlowp": "/opt/whole/gemmlowp",
        # These are stand-ins, or other names for what the slim workspace builds.
        "XNNPACK": _HERE + "XNNPACK",
        "build_bazel_rules_android": _HERE + "rules_android",
        "com_googlesource_code_re2": _HERE + "re2",
        "rules_cc": _SLIM + "stand_ins/rules_cc",
        "rules_java": _HERE + "rules_java",
        "rules_python": _SLIM + "stand_ins/rules_python",
        "ruy": _HERE + "ruy",
    }.items():
        _linked_repository(name = name, folder = folder)

    # These get the slim workspace's BUILD files.
    for name in ["cpuinfo", "fp16", "fxdiv", "pthreadpool", "xnnpack"]:
        _linked_repository(name = name, folder = "/opt/sources/" + name, files = {"BUILD": _SLIM + "third_party/%s.BUILD" % name})

    # These get the BUILD files that the tree has for them.
    for name, (folder, build_file) in {
        "FP16": ("fp16", "FP16/FP16.BUILD"),
        "arm_neon_2_x86_sse": ("neon2sse", "arm_neon_2_x86_sse.BUILD"),
        "eigen_archive": ("eigen", "eigen3/eigen_archive.BUILD"),
        "farmhash_archive": ("farmhash", "farmhash/farmhash.BUILD"),
        "fft2d": ("fft2d", "fft2d/fft2d.BUILD"),
    }.items():
        _linked_repository(name = name, folder = "/opt/sources/" + folder, files = {"BUILD": "third_party/" + build_file})
    _linked_repository(name = "flatbuffers", folder = "/opt/whole/flatbuffers", files = {
        "BUILD": "third_party/flatbuffers/flatbuffers.BUILD",
        "build_defs.bzl": "third_party/flatbuffers/build_defs.bzl",
    })

    # The tree loads these, but nothing that we build depends on them.
    _linked_repository(name = "com_google_protobuf", files = {"BUILD": _HERE + "BUILD", "protobuf.bzl": _SYSTEM + "protobuf.bzl"})
    _linked_repository(name = "com_github_grpc_grpc", files = {
        "bazel/BUILD": _HERE + "BUILD",
        "bazel/generate_cc.bzl": _SYSTEM + "grpc.bazel.generate_cc.bzl",
        "bazel/protobuf.bzl": _SYSTEM + "grpc.bazel.protobuf.bzl",
    })
