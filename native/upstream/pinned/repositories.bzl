"""The repositories that TensorFlow Lite's BUILD files name, made from what the image holds."""

def _assembled(ctx):
    if ctx.attr.folder:
        # Relative to the workspace, unless it is absolute.
        folder = ctx.path(ctx.attr.folder if ctx.attr.folder.startswith("/") else "%s/%s" % (ctx.workspace_root, ctx.attr.folder))
        for child in folder.readdir():
            ctx.symlink(child, child.basename)
    for name, source in ctx.attr.files.items():
        ctx.symlink("%s/%s" % (ctx.workspace_root, source), name)

_repository = repository_rule(
    doc = "A folder's contents, and single files of the workspace under other names.",
    implementation = _assembled,
    attrs = {"files": attr.string_dict(), "folder": attr.string()},
)

_HERE = "tflite_builder/pinned/"
_SLIM = "tflite_builder/slim/"
_SYSTEM = "third_party/systemlibs/"

def pinned_repositories():
    for name, folder in {
        # With their own BUILD files.
        "bazel_skylib": "/opt/sources/skylib/share/bazel/tools/skylib",
        "com_google_absl": "/opt/whole/abseil",
        "gemmlowp": "/opt/whole/gemmlowp",
        # Other names for what the slim workspace builds, and stand-ins.
        "XNNPACK": _HERE + "XNNPACK",
        "build_bazel_rules_android": _HERE + "rules_android",
        "com_googlesource_code_re2": _HERE + "re2",
        "rules_cc": _SLIM + "stand_ins/rules_cc",
        "rules_java": _HERE + "rules_java",
        "rules_python": _SLIM + "stand_ins/rules_python",
        "ruy": _HERE + "ruy",
    }.items():
        _repository(name = name, folder = folder)

    for name in ["cpuinfo", "fp16", "fxdiv", "pthreadpool", "xnnpack"]:
        _repository(name = name, folder = "/opt/sources/" + name, files = {"BUILD": _SLIM + "third_party/%s.BUILD" % name})

    # With the tree's BUILD files.
    for name, (folder, build_file) in {
        "FP16": ("fp16", "FP16/FP16.BUILD"),
        "arm_neon_2_x86_sse": ("neon2sse", "arm_neon_2_x86_sse.BUILD"),
        "eigen_archive": ("eigen", "eigen3/eigen_archive.BUILD"),
        "farmhash_archive": ("farmhash", "farmhash/farmhash.BUILD"),
        "fft2d": ("fft2d", "fft2d/fft2d.BUILD"),
    }.items():
        _repository(name = name, folder = "/opt/sources/" + folder, files = {"BUILD": "third_party/" + build_file})
    _repository(name = "flatbuffers", folder = "/opt/whole/flatbuffers", files = {
        "BUILD": "third_party/flatbuffers/flatbuffers.BUILD",
        "build_defs.bzl": "third_party/flatbuffers/build_defs.bzl",
    })

    # Loaded, and never built.
    _repository(name = "com_google_protobuf", files = {"BUILD": _HERE + "BUILD", "protobuf.bzl": _SYSTEM + "protobuf.bzl"})
    _repository(name = "com_github_grpc_grpc", files = {
        "bazel/BUILD": _HERE + "BUILD",
        "bazel/generate_cc.bzl": _SYSTEM + "grpc.bazel.generate_cc.bzl",
        "bazel/protobuf.bzl": _SYSTEM + "grpc.bazel.protobuf.bzl",
    })
