"""The engine's volumes that outlive a build, and where a container mounts each."""

CACHE_VOLUME = "tflite-builder-cache"
CACHE = "/cache"

DOWNLOADS_VOLUME = "tflite-builder-downloads"
DOWNLOADS = "/downloads"
