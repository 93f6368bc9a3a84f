"""Shorthand for choosing by the target platform."""

load(":processors.bzl", "PROCESSORS")
load(":table.bzl", "PLATFORMS")

def by_cpu(choices):
    """Selects from a dictionary of lists keyed by processor. Processors left out get nothing."""
    return select({"@platforms//cpu:" + cpu: choices.get(cpu, []) for cpu in PROCESSORS})

def by_system(android = [], linux = []):
    return select({"@platforms//os:android": android, "@platforms//os:linux": linux})

def by_platform(choices, otherwise = []):
    """Selects from a dictionary of lists keyed by the names in the platform table."""
    settings = {"@slim//platforms:is-exactly-" + name: choice for name, choice in choices.items()}
    return select(settings | {"//conditions:default": otherwise})

def if_fixed_hardware(then, otherwise = []):
    """Selects by whether the runtime holds the microkernels of only one processor."""
    return by_platform({row.name: then for row in PLATFORMS if row.has_fixed_hardware}, otherwise)

# These schedule a hot loop for the recipe's processor. They add no instructions to the baseline.
TUNING_COPTS = by_platform({row.name: row.tuning_flags for row in PLATFORMS})
