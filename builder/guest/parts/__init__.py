"""Installs parts of an image, such as a sysroot or a Python, in a container that becomes one."""
