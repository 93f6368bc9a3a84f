"""The names that Bazel's own repositories load, bound to the built-in rules."""

py_binary = native.py_binary
py_library = native.py_library
py_runtime = native.py_runtime
py_test = native.py_test
