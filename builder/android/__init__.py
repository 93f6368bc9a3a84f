"""The NDK, and devices to run on."""
