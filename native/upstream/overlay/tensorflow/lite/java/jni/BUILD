# The image's JDK supplies jni.h, so no Java toolchain is needed. The NDK has a jni.h of its own.
cc_library(
    name = "jni",
    visibility = ["//visibility:public"],
    deps = select({"@platforms//os:android": [], "//conditions:default": ["@image//:jni"]}),
)
