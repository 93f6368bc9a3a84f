"""Checks on the classes of an AAR or jar, and on how they meet its native libraries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from builder.formats.checks import Check, verdict
from builder.verify.audit.archive import Members
from builder.verify.audit.class_file import JavaClass, UnreadableClassError, read_class
from builder.verify.audit.libraries import Libraries

Classes = Mapping[str, JavaClass]
PACKAGE = "org/tensorflow/lite/"

# What Maven's tensorflow-lite-api holds. The first five have been there since it was split off.
_API = (
    *("DataType", "Delegate", "InterpreterApi", "Tensor", "TensorFlowLite"),
    *("DelegateFactory", "InterpreterFactory", "InterpreterFactoryApi", "RuntimeFlavor"),
    *("acceleration/ValidatedAccelerationConfig", "annotations/UsedByReflection"),
    "nnapi/NnApiDelegate",
)
_CORE_API = (*_API[:5], "nnapi/NnApiDelegate")

# Per native library: the public classes that must come with it, and methods that they must have.
_REQUIRED: dict[str, dict[str, tuple[str, ...]]] = {
    "libtensorflowlite_jni.so": {
        "Interpreter": ("runSignature", "getSignatureKeys"),
        "InterpreterFactoryImpl": (),
        "nnapi/NnApiDelegateImpl": (),
    },
    "libtensorflowlite_flex_jni.so": {"flex/FlexDelegate": ()},
    "libtensorflowlite_gpu_jni.so": {"gpu/GpuDelegate": ()},
}
DELEGATE_LIBRARIES = tuple(_REQUIRED)[1:]


def is_api_class(name: str) -> bool:
    """For a class's name or its file's, nested classes included."""
    return name.removeprefix(PACKAGE).removesuffix(".class").partition("$")[0] in _API


def audit_classes(
    members: Members, libraries: Libraries, *, api_bundled: bool | None, newest_java: int | None
) -> list[Check]:
    """`api_bundled` is None when the artifact does not say."""
    classes, unreadable = {}, []
    for name, content in members.items():
        if name.endswith(".class") and not name.startswith("META-INF/"):
            try:
                classes[name.removesuffix(".class")] = read_class(content)
            except UnreadableClassError as error:
                unreadable.append(f"{name} {error}")
    if api_bundled is None:
        api_bundled = any(map(is_api_class, classes))

    checks = [
        verdict(
            "Java classes",
            [*unreadable, *_missing_classes(classes, libraries, api_bundled)],
            "the API is bundled" if api_bundled else "the API comes from tensorflow-lite-api",
        ),
        verdict("class references", _unresolved(classes, api_bundled)),
        verdict("native methods", _unimplemented(classes, libraries)),
    ]
    if newest_java:
        too_new = sorted({c.java_release for c in classes.values() if c.java_release > newest_java})
        problems = (
            f"there are classes for Java {release}, not {newest_java}" for release in too_new
        )
        checks.append(verdict("Java bytecode", problems))
    return checks


def _missing_classes(classes: Classes, libraries: Libraries, api_bundled: bool) -> Iterator[str]:
    if not classes:
        yield "there are no Java classes"
        return
    required: dict[str, tuple[str, ...]] = dict.fromkeys(_CORE_API if api_bundled else (), ())
    for library in libraries:
        required |= _REQUIRED.get(PurePosixPath(library).name, {})
    for name, methods in required.items():
        if (found := classes.get(PACKAGE + name)) is None:
            yield f"{_dotted(PACKAGE + name)} is missing"
            continue
        for method in sorted(set(methods) - {method.name for method in found.methods}):
            yield f"{name} lacks {method}, which the stock API has"
    if not api_bundled:
        for name in filter(is_api_class, classes):
            yield f"{_dotted(name)} would clash with the one in tensorflow-lite-api"


def _unresolved(classes: Classes, api_bundled: bool) -> Iterator[str]:
    for owner in classes.values():
        for name in sorted(owner.references - classes.keys()):
            if name.startswith("org/tensorflow/") and (api_bundled or not is_api_class(name)):
                yield f"{_dotted(name)} is used and not there"


def _unimplemented(classes: Classes, libraries: Libraries) -> Iterator[str]:
    exports: defaultdict[str, set[str]] = defaultdict(set)
    for name, elf in libraries.items():
        exports[str(PurePosixPath(name).parent)] |= elf.exports
    for folder, symbols in exports.items():
        for owner in classes.values():
            for method in owner.methods:
                if method.native and symbols.isdisjoint(owner.jni_symbols(method)):
                    yield f"{folder} does not implement {_dotted(owner.name)}.{method.name}"


def _dotted(name: str) -> str:
    return name.replace("/", ".")
