alias(
    name = "xnnpack_for_tflite",
    actual = "@xnnpack",
    visibility = ["//visibility:public"],
)
