"""What builds are made with: the pinned versions, the platforms and the image's paths."""
