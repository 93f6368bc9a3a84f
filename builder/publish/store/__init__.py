"""The store that `nightly` fills, which any static web server can serve."""
