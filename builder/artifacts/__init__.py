"""One module per kind of artifact: which binaries it needs, how to pack them, how to run them."""
