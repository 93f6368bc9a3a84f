"""The static checks on a jar."""

from builder.formats.checks import Check
from builder.toolchain.platforms import platform_named_in
from builder.verify.audit import libraries as native
from builder.verify.audit.archive import Members
from builder.verify.audit.java import audit_classes


def audit_jar(members: Members) -> list[Check]:
    libraries, readable = native.read_libraries(members)
    return [
        readable,
        native.check_machine(libraries, lambda name: platform_named_in(name, "linux")),
        *native.check_linux_imports(libraries),
        *audit_classes(members, libraries, api_bundled=True, newest_java=None),
    ]
