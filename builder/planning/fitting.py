"""Gives each platform the processor and the root file system that the recipe names for it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from builder.planning.artifact_options import ArtifactOptions
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.sysroot_layout import examine_sysroot, is_root_for
from builder.recipe.schema import Recipe
from builder.recipe.values import EVERY_PLATFORM
from builder.support.errors import InputError
from builder.toolchain.cpus import Cpu, boards, cpus_of, machines_with
from builder.toolchain.platforms import Platform

Artifacts = Mapping[str, ArtifactOptions]


def fitted_artifacts(recipe: Recipe) -> Artifacts:
    """Return the options of each kind, with every Linux platform of an interpreter fitted."""
    artifacts: Artifacts = recipe.artifacts.requested()
    platforms = _linux_platforms(artifacts)
    cpus = _cpus(recipe.runtime.cpu, platforms)
    folders = _sysroot_folders(recipe.sysroot, platforms)

    fitted = {}
    for name, platform in platforms.items():
        users = [options for options in artifacts.values() if platform in options.archs]
        sysroot = None
        if name in folders:
            with_python = any(options.needs_python for options in users)
            sysroot = examine_sysroot(folders[name], platform, with_python=with_python)
        fitted[name] = platform.model_copy(update={"cpu": cpus.get(name), "sysroot": sysroot})

    def with_fitted(options: ArtifactOptions) -> ArtifactOptions:
        archs = tuple(fitted.get(platform.name, platform) for platform in options.archs)
        return options.model_copy(update={"archs": archs}) if options.has_interpreter else options

    return {kind: with_fitted(options) for kind, options in artifacts.items()}


def platform_conflicts(artifacts: Artifacts, runtime: RuntimePlan) -> Iterator[InputError]:
    """Give an error for each platform that this runtime cannot be built for."""
    workspace = runtime.workspace
    for name, platform in _linux_platforms(artifacts).items():
        beyond_upstream = {
            name: not platform.serves_every_kind,
            "`runtime.cpu`": platform.cpu is not None,
            "`sysroot`": platform.sysroot is not None,
        }
        for what, is_asked_for in beyond_upstream.items():
            if is_asked_for and workspace.is_upstream:
                yield InputError(
                    f"Only the slim workspace can build for {what}, and this recipe is built in "
                    f"the upstream one: {workspace.reason}.",
                    "Leave out one of the two.",
                )
        if runtime.selection.compiled_nodes and not platform.serves_every_kind:
            ops = ", ".join(sorted({node.op for node in runtime.selection.compiled_nodes}))
            yield InputError(
                f"{ops} would be compiled by XLA, which is not set up for {name}.",
                "Leave out that platform, or export the model without those ops.",
            )


def _linux_platforms(artifacts: Artifacts) -> dict[str, Platform]:
    interpreters = (options for options in artifacts.values() if options.has_interpreter)
    return {
        platform.name: platform
        for options in interpreters
        for platform in options.archs
        if not platform.is_android
    }


def _cpus(wanted: Mapping[str, str], platforms: Mapping[str, Platform]) -> dict[str, Cpu]:
    """A processor that is given alone goes to every platform that it can run."""
    chosen: dict[str, Cpu] = {}
    for key, written in wanted.items():
        cpu = boards().get(written, written)
        candidates = _platforms_meant_by(key, platforms, "runtime.cpu")
        offers = {each.name: cpus_of(each.linux_machine.machine) for each in candidates}
        fitting = {name: offer[cpu] for name, offer in offers.items() if cpu in offer}
        if not fitting:
            named = cpu if cpu == written else f"the {cpu} of {written}"
            raise InputError(
                f"runtime.cpu: {named} is no processor of {' or '.join(offers)}.",
                f"Name another, or write {' or '.join(machines_with(cpu))} in `archs`.",
            )
        chosen |= fitting
    return chosen


def _sysroot_folders(
    wanted: Mapping[str, Path], platforms: Mapping[str, Platform]
) -> dict[str, Path]:
    """A root that is given alone goes to every platform that it is a root for."""
    chosen: dict[str, Path] = {}
    for key, folder in wanted.items():
        candidates = _platforms_meant_by(key, platforms, "sysroot")
        fitting = [each for each in candidates if is_root_for(folder, each)]
        # If it fits none, examining it for the first gives the reason.
        chosen |= {each.name: folder for each in fitting or candidates[:1]}
    return chosen


def _platforms_meant_by(
    key: str, platforms: Mapping[str, Platform], setting: str
) -> list[Platform]:
    meant = [each for name, each in platforms.items() if key in (name, EVERY_PLATFORM)]
    if meant:
        return meant
    if not platforms:
        raise InputError(f"{setting}: the recipe has no runtime for Linux.", "Remove the setting.")
    raise InputError(
        f"{setting}: the recipe has no runtime for {key}, only for {', '.join(platforms)}.",
        f"Use one of those as the key. If a base has the key, write `{key}: false`.",
    )
