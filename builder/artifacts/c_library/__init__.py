"""A C library is a shared or static library and its headers, ready for CMake or pkg-config."""
