# This replaces the tree's pybind11, which may be too old for the Python or for NumPy 2.
alias(
    name = "pybind11",
    actual = "@image//:python",
    visibility = ["//visibility:public"],
)
