
# tflite-builder adds these for its toolchains, and the headers of each Python and of JNI.
local_repository(
    name = "slim",
    path = "tflite_builder/slim",
)

new_local_repository(
    name = "image",
    build_file = "@slim//third_party:image.BUILD",
    path = "/opt",
)

# TensorFlow knows that it is building for Android by this name.
bind(
    name = "android/crosstool",
    actual = "@slim//toolchain:android",
)
