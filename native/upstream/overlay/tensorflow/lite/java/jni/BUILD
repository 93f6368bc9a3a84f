# The image's JDK, in place of a Java toolchain. The NDK has a jni.h of its own.
cc_library(
    name = "jni",
    visibility = ["//visibility:public"],
    deps = select({"@platforms//os:android": [], "//conditions:default": ["@image//:jni"]}),
)
