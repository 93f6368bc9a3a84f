"""The target platforms, and shorthand for choosing by them."""

LINUX_CPUS = ["aarch64", "x86_64"]

# Each ABI's processor, and its target triple without the API level.
ANDROID_ABIS = {
    "arm64-v8a": ("aarch64", "aarch64-linux-android"),
    "armeabi-v7a": ("armv7", "armv7a-linux-androideabi"),
    "x86": ("x86_32", "i686-linux-android"),
    "x86_64": ("x86_64", "x86_64-linux-android"),
}

def by_cpu(choices):
    """Selects from a dictionary of lists keyed by processor. Processors left out get nothing."""
    return select({"@platforms//cpu:" + cpu: choices.get(cpu, []) for cpu, _ in ANDROID_ABIS.values()})

def by_system(android = [], linux = []):
    return select({"@platforms//os:android": android, "@platforms//os:linux": linux})
