"""Shorthand for choosing by the target platform."""

load(":processors.bzl", "PROCESSORS")

def by_cpu(choices):
    """Selects from a dictionary of lists keyed by processor. Processors left out get nothing."""
    return select({"@platforms//cpu:" + cpu: choices.get(cpu, []) for cpu in PROCESSORS})

def by_system(android = [], linux = []):
    return select({"@platforms//os:android": android, "@platforms//os:linux": linux})
