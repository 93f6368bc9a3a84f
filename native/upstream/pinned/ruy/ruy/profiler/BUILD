alias(
    name = "instrumentation",
    actual = "@image//:ruy",
    visibility = ["//visibility:public"],
)
