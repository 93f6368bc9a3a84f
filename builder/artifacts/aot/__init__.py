"""The AOT library: a C++ class for each model, with no interpreter."""
