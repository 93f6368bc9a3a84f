"""The C library: a shared library and its headers, for CMake or pkg-config."""
