"""A root gives a Linux platform its C and C++ libraries, and the Pythons that prove it."""
