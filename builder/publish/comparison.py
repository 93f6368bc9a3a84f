"""What is different about a build since the one before it."""

import re

from builder.formats.manifest import Manifest


def artifact_sizes(manifest: Manifest) -> dict[str, int]:
    """Bytes by a name that stays the same from one version to the next."""
    sizes = {}
    for artifact in manifest.artifacts:
        variant = re.search(r"cp3\d+(?=-cp3\d+-)|(select-tf-ops|gpu)(?=\.aar$)", artifact.path)
        words = [artifact.kind, *artifact.archs, *([variant[0]] if variant else [])]
        sizes[" ".join(words)] = artifact.bytes
    return sizes


def describe_changes(before: Manifest | None, after: Manifest) -> list[str]:
    if before is None:
        return []
    old, new = (
        {model.name: model.sha256 for models in (m.models, m.conversions) for model in models}
        for m in (before, after)
    )
    old_sizes, new_sizes = artifact_sizes(before), artifact_sizes(after)
    groups = {
        "models added": [name for name in new if name not in old],
        "models removed": [name for name in old if name not in new],
        "models changed": [name for name in new if old.get(name, new[name]) != new[name]],
        "ops added": [op for op in after.ops if op not in before.ops],
        "ops removed": [op for op in before.ops if op not in after.ops],
        "artifacts added": [name for name in new_sizes if name not in old_sizes],
        "artifacts removed": [name for name in old_sizes if name not in new_sizes],
        "bytes": [
            f"{name} {size - old_sizes[name]:+,}"
            for name, size in new_sizes.items()
            if old_sizes.get(name, size) != size
        ],
    }
    return [f"{title}: {'; '.join(names)}" for title, names in groups.items() if names]
