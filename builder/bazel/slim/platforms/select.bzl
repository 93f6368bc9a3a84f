"""Shorthand for choosing by the target platform."""

CPUS = ["aarch64", "x86_64"]

def by_cpu(choices):
    """Selects from a dictionary of lists keyed by processor. Processors left out get nothing."""
    return select({"@platforms//cpu:" + cpu: choices.get(cpu, []) for cpu in CPUS})
