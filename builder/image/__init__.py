"""The toolchain image."""
