"""Checks the classes of an AAR or a jar, and how they meet its native libraries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from builder.formats.checks import Check, not_checked, verdict
from builder.support.allowance import Allowance
from builder.toolchain.interfaces import JNI_LIBRARY
from builder.verify.audit.archive import Members
from builder.verify.audit.class_file import (
    JavaClass,
    UnreadableClassError,
    class_allowance,
    read_class,
)
from builder.verify.audit.libraries import Libraries, has_library_files, skipped_for_no_library
from builder.verify.audit.systems import is_macos_litter

# The keys are full names with slashes, such as org/tensorflow/lite/Interpreter.
JavaClasses = Mapping[str, JavaClass]

_JAVA_PACKAGE = "org/tensorflow/lite/"
_MAX_NATIVE_METHOD_LETTERS = 4_000_000

# Maven's tensorflow-lite-api has held these since it was split off, so any runtime needs them.
_CORE_API_CLASSES = (
    "DataType",
    "Delegate",
    "InterpreterApi",
    "Tensor",
    "TensorFlowLite",
    "nnapi/NnApiDelegate",
)
# It holds these too, but someone else's older artifact may lack them.
_OTHER_API_CLASSES = (
    "DelegateFactory",
    "InterpreterFactory",
    "InterpreterFactoryApi",
    "RuntimeFlavor",
    "acceleration/ValidatedAccelerationConfig",
    "annotations/UsedByReflection",
)

# Each native library must come with the public classes through which an app uses it.
_CLASSES_BY_DELEGATE = {
    "libtensorflowlite_flex_jni.so": ("flex/FlexDelegate",),
    "libtensorflowlite_gpu_jni.so": ("gpu/GpuDelegate",),
}
_CLASSES_BY_LIBRARY = {
    JNI_LIBRARY: ("Interpreter", "InterpreterFactoryImpl", "nnapi/NnApiDelegateImpl"),
    **_CLASSES_BY_DELEGATE,
}
_REQUIRED_METHODS = {"Interpreter": ("getSignatureKeys", "runSignature")}


def is_api_class(name: str) -> bool:
    """Tell whether a class, or a class file, belongs in tensorflow-lite-api."""
    short_name = name.removeprefix(_JAVA_PACKAGE).removesuffix(".class")
    outer_class = short_name.partition("$")[0]
    return outer_class in _CORE_API_CLASSES or outer_class in _OTHER_API_CLASSES


def holds_a_delegate(members: Members) -> bool:
    return any(PurePosixPath(name).name in _CLASSES_BY_DELEGATE for name in members)


def excuse_api_only(libraries_check: Check, members: Members, class_files: Members) -> Check:
    """An artifact such as tensorflow-lite-api has interfaces alone, and rightly has no library."""
    has_api = f"{_JAVA_PACKAGE}InterpreterApi.class" in class_files
    has_runtime = f"{_JAVA_PACKAGE}Interpreter.class" in class_files
    if has_api and not has_runtime and not has_library_files(members):
        return not_checked(libraries_check.name, "it holds only the Java API, with no runtime")
    return libraries_check


def check_java(
    members: Members, libraries: Libraries, *, api_bundled: bool | None, newest_java: int | None
) -> list[Check]:
    """Check the class files in `members`. `api_bundled` is None if the artifact does not say."""
    classes, problems = _read_classes(members)
    if api_bundled is None:
        api_bundled = any(map(is_api_class, classes))

    problems += _missing_classes(classes, libraries, api_bundled)
    if not api_bundled:
        problems += _clashing_classes(classes)
    detail = "the API is bundled" if api_bundled else "the API comes from tensorflow-lite-api"
    checks = [verdict("Java classes", problems, detail)]
    if not classes:
        names = ["class references", "native methods", *(["Java bytecode"] if newest_java else [])]
        return checks + [not_checked(name, "no class could be read") for name in names]
    checks.append(verdict("class references", _unresolved_references(classes, api_bundled)))
    if libraries:
        checks.append(verdict("native methods", _unimplemented_methods(classes, libraries)))
    else:
        checks.append(skipped_for_no_library("native methods"))
    if newest_java:
        checks.append(verdict("Java bytecode", _too_new(classes, newest_java)))
    return checks


def _read_classes(members: Members) -> tuple[JavaClasses, list[str]]:
    """Return the classes that can be read, and a problem for each that cannot."""
    classes = {}
    problems = []
    allowance = class_allowance()
    for name, content in members.items():
        if (
            name.endswith(".class")
            and not name.startswith("META-INF/")
            and not is_macos_litter(name)
        ):
            try:
                classes[name.removesuffix(".class")] = read_class(content, allowance)
            except UnreadableClassError as error:
                problems.append(f"{name} {error}")
    return classes, problems


def _missing_classes(
    classes: JavaClasses, libraries: Libraries, api_bundled: bool
) -> Iterator[str]:
    if not classes:
        yield "there are no Java classes"
        return
    required = list(_CORE_API_CLASSES) if api_bundled else []
    for library in libraries:
        required += _CLASSES_BY_LIBRARY.get(PurePosixPath(library).name, ())

    for name in required:
        java_class = classes.get(_JAVA_PACKAGE + name)
        if java_class is None:
            yield f"{_dotted(_JAVA_PACKAGE + name)} is missing"
            continue
        present = {method.name for method in java_class.methods}
        for method_name in _REQUIRED_METHODS.get(name, ()):
            if method_name not in present:
                yield f"{name} lacks {method_name}, which the stock API has"


def _clashing_classes(classes: JavaClasses) -> Iterator[str]:
    for name in filter(is_api_class, classes):
        yield f"{_dotted(name)} would clash with the one in tensorflow-lite-api"


def _unresolved_references(classes: JavaClasses, api_bundled: bool) -> Iterator[str]:
    for java_class in classes.values():
        for name in sorted(each for each in java_class.references if each not in classes):
            comes_from_maven = not api_bundled and is_api_class(name)
            if name.startswith("org/tensorflow/") and not comes_from_maven:
                yield f"{_dotted(name)} is used and not there"


def _unimplemented_methods(classes: JavaClasses, libraries: Libraries) -> Iterator[str]:
    # Each architecture has a folder, whose libraries must implement every method between them.
    exports_by_folder: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for name, library in libraries.items():
        exports_by_folder[PurePosixPath(name).parent] |= library.exports
    native_methods = [
        (java_class, method)
        for java_class in classes.values()
        for method in java_class.methods
        if method.is_native
    ]
    # Methods may share long names, and each is spelled out once for every folder.
    letters = Allowance(
        _MAX_NATIVE_METHOD_LETTERS,
        "The artifact has too many native methods to check.",
        "No TensorFlow Lite runtime does. Do not install it.",
    )
    for folder, exports in exports_by_folder.items():
        for java_class, method in native_methods:
            letters.spend(len(f"{folder}{java_class.name}{method.name}{method.descriptor}"))
            if exports.isdisjoint(java_class.jni_symbols(method)):
                yield f"{folder} does not implement {_dotted(java_class.name)}.{method.name}"


def _too_new(classes: JavaClasses, newest_java: int) -> Iterator[str]:
    for release in sorted({java_class.java_release for java_class in classes.values()}):
        if release > newest_java:
            yield f"there are classes for Java {release}, not {newest_java}"


def _dotted(name: str) -> str:
    return name.replace("/", ".")
