"""The files that users store. Every later release must be able to read them."""
