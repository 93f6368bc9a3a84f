"""The names that the tree loads, bound to the built-in rules."""

android_binary = native.android_binary
android_library = native.android_library
