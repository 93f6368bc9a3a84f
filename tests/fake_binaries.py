"""Tiny ELF libraries and Java classes, written byte by byte so that a test can break one thing."""

import struct

from builder.artifacts.packing import zip_bytes

C_API = [
    "TfLiteModelCreate",
    "TfLiteInterpreterCreate",
    "TfLiteInterpreterAllocateTensors",
    "TfLiteInterpreterInvoke",
    "TfLiteTensorCopyFromBuffer",
    "TfLiteInterpreterDelete",
]
JAVA_API = (
    "DataType",
    "Delegate",
    "InterpreterApi",
    "Tensor",
    "TensorFlowLite",
    "nnapi/NnApiDelegate",
)
MACHINES = {"aarch64": 183, "x86_64": 62}


def library(
    machine="aarch64",
    needed=("libc.so",),
    imports=(),
    exports=(),
    alignment=16384,
    android_api=None,
    build_id=None,
):
    """A 64-bit shared library. Each import is `name` or `name@VERSION`."""
    strings = bytearray(b"\0")

    def string(text):
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text.encode()) - 1

    imported = [(*entry.split("@"), None)[:2] for entry in imports]
    versions = list(dict.fromkeys(version for _, version in imported if version))
    symbols, indexes = bytes(24), [0]
    for name, version, section in [(*i, 0) for i in imported] + [(e, None, 1) for e in exports]:
        symbols += struct.pack("<IBBHQQ", string(name), 0x12, 0, section, 0, 0)
        indexes.append(versions.index(version) + 2 if version else 1)
    dynamic = b"".join(struct.pack("<QQ", 1, string(name)) for name in needed) + bytes(16)

    # name, type, link, info, entry size, content
    sections = [(".dynsym", 11, 1, 1, 24, symbols), (".dynamic", 6, 1, 0, 16, dynamic)]
    if versions:
        table = struct.pack("<HHIII", 1, len(versions), string(needed[0]), 16, 0) + b"".join(
            struct.pack("<IHHII", 0, 0, number + 2, string(version), 16)
            for number, version in enumerate(versions)
        )
        sections.append((".gnu.version_r", 0x6FFFFFFE, 1, 1, 0, table))
        sections.append(
            (".gnu.version", 0x6FFFFFFF, 2, 0, 2, struct.pack(f"<{len(indexes)}H", *indexes))
        )
    if android_api:
        note = struct.pack("<III8sI", 8, 4, 1, b"Android", android_api)
        sections.append((".note.android.ident", 7, 0, 0, 0, note))
    if build_id:
        note = struct.pack("<III4s", 4, len(build_id), 3, b"GNU") + build_id
        sections.append((".note.gnu.build-id", 7, 0, 0, 0, note))
    sections = [
        (string(name), *rest) for name, *rest in [(".dynstr", 3, 0, 0, 0, strings), *sections]
    ]

    start, body, headers = 64 + 56, b"", bytes(64)
    for name, kind, link, info, entry_size, content in sections:
        offset = start + len(body)
        headers += struct.pack(
            "<IIQQQQIIQQ", name, kind, 0, 0, offset, len(content), link, info, 4, entry_size
        )
        body += content
    end = start + len(body)
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHIQQQIHHHHHH",
        3,
        MACHINES[machine],
        1,
        0,
        64,
        end,
        0,
        64,
        56,
        1,
        64,
        len(sections) + 1,
        1,
    )
    return header + struct.pack("<IIQQQQQQ", 1, 5, 0, 0, 0, end, end, alignment) + body + headers


def java_class(name, methods=(), native=(), uses=(), release=8):
    constants = []

    def constant(data):
        constants.append(data)
        return len(constants)

    def text(value):
        return constant(struct.pack(">BH", 1, len(value)) + value.encode())

    this, parent, *_ = (
        constant(struct.pack(">BH", 7, text(n))) for n in (name, "java/lang/Object", *uses)
    )
    table = [
        struct.pack(">HHHH", 0x0101 if method in native else 1, text(method), text("()V"), 0)
        for method in (*methods, *native)
    ]
    return (
        struct.pack(">IHHH", 0xCAFEBABE, 0, 44 + release, len(constants) + 1)
        + b"".join(constants)
        + struct.pack(">HHHHHH", 1, this, parent, 0, 0, len(table))
        + b"".join(table)
        + bytes(2)
    )


def runtime_library(machine):
    """A Linux library that passes the audit of a wheel, a jar and a C library."""
    return library(
        machine,
        needed=["libc.so.6"],
        imports=["memcpy@GLIBC_2.17"],
        exports=["PyInit__pywrap_tensorflow_interpreter_wrapper", *C_API],
        build_id=machine.encode().ljust(8),
    )


def java_classes_jar():
    """A jar with every class and method that the audit requires."""
    methods = dict.fromkeys((*JAVA_API, "InterpreterFactoryImpl", "nnapi/NnApiDelegateImpl"), ())
    methods["Interpreter"] = ("runSignature", "getSignatureKeys")
    package = "org/tensorflow/lite/"
    return zip_bytes(
        {f"{package}{name}.class": java_class(package + name, own) for name, own in methods.items()}
    )
