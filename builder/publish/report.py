"""Writes report.html, which is the manifest for people."""

from pathlib import PurePosixPath

from builder.formats.manifest import Manifest, SizeRecord
from builder.publish.comparison import describe_changes
from builder.publish.memory_chart import memory_chart
from builder.support.templates import template_renderer

render = template_renderer("builder.publish")


def render_report(manifest: Manifest, previous: Manifest | None) -> str:
    earlier_artifacts = previous.artifacts if previous else []
    return render(
        "report.html",
        manifest=manifest,
        previous=previous,
        changes=describe_changes(previous, manifest),
        libraries=_distinct_libraries(manifest),
        previous_libraries={
            size.library: size for artifact in earlier_artifacts for size in artifact.sizes
        },
        chart=memory_chart(manifest.memory.history),
    )


def _distinct_libraries(manifest: Manifest) -> list[SizeRecord]:
    """Keep one library for each kind, platform and name, as it differs little between Pythons."""
    libraries = {}
    for artifact in manifest.artifacts:
        for size in artifact.sizes:
            path = PurePosixPath(size.library)
            platform = path.parts[0]
            libraries[artifact.kind, platform, path.name] = size
    return list(libraries.values())
