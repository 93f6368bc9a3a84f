"""How Bazel tells the platforms apart. table.bzl is written from platforms.yaml for each build."""

load(":processors.bzl", "PROCESSORS")
load(":table.bzl", "PLATFORMS")

def is_baseline(platform):
    """Whether this is the first row for its system and processor. Later ones are variants."""
    alike = [
        row
        for row in PLATFORMS
        if row.system == platform.system and row.processor == platform.processor
    ]
    return platform.name == alike[0].name

def constraints_of(platform):
    """The constraints that a platform has, and that its toolchain demands."""
    if platform.processor not in PROCESSORS:
        fail("%s needs a row for %s in processors.bzl." % (platform.name, platform.processor))
    variant = "baseline" if is_baseline(platform) else "variant-" + platform.name
    return [
        "@platforms//os:" + platform.system,
        "@platforms//cpu:" + platform.processor,
        "@slim//platforms:" + variant,
    ]
