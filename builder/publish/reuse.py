"""Decides which of the artifacts that were published before need no rebuild."""

from collections.abc import Sequence

from builder.formats.manifest import ArtifactRecord, Manifest
from builder.prepare.resolved_build import ResolvedBuild
from builder.publish.output_folder import OutputFolder


def reusable_artifacts(
    resolved: ResolvedBuild, folder: OutputFolder, previous: Manifest | None, *, no_cache: bool
) -> list[ArtifactRecord]:
    """A kind is kept whole or not at all, because its files are built together."""

    def is_current(artifact: ArtifactRecord) -> bool:
        kind = artifact.kind
        if kind not in resolved.plan.artifacts:
            return False
        # Flags such as --no-cache and --ndk apply only to the kinds that were asked for.
        if kind in resolved.kinds and (no_cache or artifact.ndk != resolved.ndk_identity(kind)):
            return False
        return artifact.inputs == resolved.fingerprint(kind) and folder.is_intact(artifact)

    published = previous.artifacts if previous else []
    stale_kinds = {artifact.kind for artifact in published if not is_current(artifact)}
    return [artifact for artifact in published if artifact.kind not in stale_kinds]


def kinds_to_build(resolved: ResolvedBuild, kept: Sequence[ArtifactRecord]) -> list[str]:
    kept_kinds = {artifact.kind for artifact in kept}
    return [kind for kind in resolved.kinds if kind not in kept_kinds]


def is_up_to_date(
    resolved: ResolvedBuild, folder: OutputFolder, published: Manifest, *, no_cache: bool
) -> bool:
    """Tell whether the folder, which holds `published`, has just what a build would make."""
    kept = reusable_artifacts(resolved, folder, published, no_cache=no_cache)
    return kept == published.artifacts and not kinds_to_build(resolved, kept)
