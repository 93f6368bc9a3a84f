"""What is different about a build since the one before it."""

import re
from collections.abc import Collection, Iterable, Mapping

from builder.formats.manifest import Manifest

# Several artifacts can share a kind and a platform. This part of a file's name tells them apart.
_VARIANT = re.compile(r"cp3\d+(?=-cp3\d+-)|(select-tf-ops|gpu)(?=\.aar$)")


def artifact_sizes(manifest: Manifest) -> dict[str, int]:
    """Give each artifact's bytes, by a name that stays the same from one version to the next."""
    sizes = {}
    for artifact in manifest.artifacts:
        words = [artifact.kind, *artifact.archs]
        if variant := _VARIANT.search(artifact.path):
            words.append(variant[0])
        sizes[" ".join(words)] = artifact.bytes
    return sizes


def describe_changes(before: Manifest | None, after: Manifest) -> list[str]:
    """Write one line for each sort of change that there has been."""
    if before is None:
        return []
    old_models, new_models = _model_digests(before), _model_digests(after)
    old_sizes, new_sizes = artifact_sizes(before), artifact_sizes(after)
    changes = {
        "models added": _not_in(old_models, new_models),
        "models removed": _not_in(new_models, old_models),
        "models changed": _changed(old_models, new_models),
        "ops added": _not_in(before.ops, after.ops),
        "ops removed": _not_in(after.ops, before.ops),
        "artifacts added": _not_in(old_sizes, new_sizes),
        "artifacts removed": _not_in(new_sizes, old_sizes),
        "bytes": [
            f"{name} {new_sizes[name] - old_sizes[name]:+,}"
            for name in _changed(old_sizes, new_sizes)
        ],
    }
    return [f"{title}: {'; '.join(names)}" for title, names in changes.items() if names]


def _model_digests(manifest: Manifest) -> dict[str, str]:
    tflite_files = {model.name: model.sha256 for model in manifest.models}
    originals = {original.name: original.sha256 for original in manifest.conversions}
    return tflite_files | originals


def _not_in(others: Collection[str], names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in others]


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [name for name in new if name in old and old[name] != new[name]]
