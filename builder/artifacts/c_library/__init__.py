"""A C library is a shared library and its headers, ready for CMake or pkg-config."""
