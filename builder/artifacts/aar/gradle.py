"""Makes the files with which a Gradle project takes our AARs in place of the stock ones."""

from builder.artifacts.aar.options import RUNTIME_INTERFACE, Aar, interfaces_for
from builder.formats.maven import Coordinates, repository_files
from builder.prepare.prepared_build import PreparedBuild
from builder.support.errors import InputError
from builder.support.templates import template_renderer
from builder.toolchain.pins import android_pins

render = template_renderer("builder.artifacts.aar")

# Each of these is the group and the name of a Maven module.
_STOCK_RUNTIMES = [("org.tensorflow", "tensorflow-lite"), ("com.google.ai.edge.litert", "litert")]
_TENSORFLOW_API = ("org.tensorflow", "tensorflow-lite-api")
_LITERT_API = ("com.google.ai.edge.litert", "litert-api")
_STOCK_DELEGATES = {
    "flex": [("org.tensorflow", "tensorflow-lite-select-tf-ops")],
    "gpu": [
        ("org.tensorflow", "tensorflow-lite-gpu"),
        ("org.tensorflow", "tensorflow-lite-gpu-api"),
        ("com.google.ai.edge.litert", "litert-gpu"),
        ("com.google.ai.edge.litert", "litert-gpu-api"),
    ],
}


def gradle_snippet(build: PreparedBuild, options: Aar) -> bytes:
    """Write the lines that add our modules to an app, and exclude those that they replace."""
    selection = build.runtime.selection
    modules = options.maven_modules(build.product, selection)
    replaced = _replaced_modules(options, interfaces_for(selection))
    return render("gradle.txt", modules=modules, replaced=replaced).encode()


def maven_files(
    build: PreparedBuild, options: Aar, interface: str, content: bytes
) -> dict[str, bytes]:
    """Lay one AAR out as a module of a Maven repository."""
    module = options.maven_module(build.product, interface)
    api = api_dependency(build, options, interface)
    return repository_files(build.product.name, module, "aar", content, api)


def api_dependency(build: PreparedBuild, options: Aar, interface: str) -> Coordinates | None:
    """Name the module from which this AAR gets the API classes, if it needs one."""
    if options.api != "split" or interface != RUNTIME_INTERFACE:
        return None
    # The runtime's classes must implement exactly the interfaces of their own release.
    version = android_pins().api_versions.get(build.tree.release)
    if version is None:
        raise InputError(
            f"artifacts.aar.api: Maven has no tensorflow-lite-api for {build.tree.release}.",
            "Use `api: bundled`, which holds the tree's own API classes.",
        )
    return Coordinates(*_TENSORFLOW_API, version)


def _replaced_modules(options: Aar, interfaces: list[str]) -> list[tuple[str, str]]:
    """List the stock modules whose classes would clash with ours."""
    modules = list(_STOCK_RUNTIMES)
    # A split AAR depends on TensorFlow's API module, so that one must stay.
    if options.api == "bundled":
        modules.append(_TENSORFLOW_API)
    modules.append(_LITERT_API)
    for interface in interfaces:
        modules += _STOCK_DELEGATES.get(interface, [])
    return modules
