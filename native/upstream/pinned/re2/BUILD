cc_library(
    name = "re2",
    hdrs = ["re2/re2.h"],
    includes = ["."],
    visibility = ["//visibility:public"],
)
