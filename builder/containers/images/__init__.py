"""The images, each named by a hash of its inputs and built when first needed."""
