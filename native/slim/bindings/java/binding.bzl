"""TensorFlow Lite's Java API: its JNI functions, and the sources of its classes."""

load("//platforms:select.bzl", "by_system")
load("//rules:edited_source.bzl", "edited_source")
load("//third_party:tensorflow.bzl", "COPTS", "LEAN_SCHEMA", "LITE", "PATCHES", "lite_sources")

_LOADING_CLASS = LITE + "java/src/main/java/org/tensorflow/lite/TensorFlowLite.java"

def java_binding():
    """Declares @tensorflow//:jni. It is called from tensorflow.BUILD, where the sources are."""
    edited_source(
        name = "delegate_proxy",
        src = LITE + "java/src/main/native/op_resolver_lazy_delegate_proxy.cc",
        patches = [PATCHES + "java_xnnpack_threads.patch"],
    )

    native.cc_library(
        name = "jni",
        srcs = [":delegate_proxy"] + lite_sources([
            "java/src/main/native/interpreter_factory_impl_jni",
            "java/src/main/native/jni_utils",
            "java/src/main/native/nativeinterpreterwrapper_jni",
            "java/src/main/native/nativeinterpreterwrapperexperimental_jni",
            "java/src/main/native/nativesignaturerunner_jni",
            "java/src/main/native/tensor_jni",
            "java/src/main/native/tensorflow_lite_jni",
            "c/jni/jni_utils",
            "core/tools/verifier_internal",
            "delegates/nnapi/java/src/main/native/nnapi_delegate_impl_jni",
        ]),
        copts = COPTS + LEAN_SCHEMA,
        # The NDK has a jni.h of its own.
        deps = [":c"] + by_system(linux = ["@image//:jni"]),
        alwayslink = True,
    )

    native.filegroup(name = "java_loading_class", srcs = [_LOADING_CLASS])

    native.filegroup(
        name = "java_other_classes",
        srcs = native.glob(
            [LITE + "java/src/main/**/*.java", LITE + "delegates/nnapi/java/src/main/**/*.java"],
            exclude = [_LOADING_CLASS],
        ),
    )
