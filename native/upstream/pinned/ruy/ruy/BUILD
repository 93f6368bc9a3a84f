[
    alias(
        name = name,
        actual = "@image//:ruy",
        visibility = ["//visibility:public"],
    )
    for name in ["context", "denormal", "matrix", "mul_params", "path", "ruy", "thread_pool"]
]
