load(":rule.bzl", "upload")

[
    upload(
        name = name,
        srcs = glob([name + "_inputs/*"]),
    )
    for name in ("first", "second")
]
