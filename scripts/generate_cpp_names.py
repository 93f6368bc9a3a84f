"""Asks g++ which names the headers around an AOT class take, so that no class is given one.

python scripts/generate_cpp_names.py > builder/planning/cpp_names.json
"""

import json
import re
import subprocess

from builder.support.folders import NATIVE, PACKAGE

SOURCES = [NATIVE / "slim/aot/runtime.h", *(PACKAGE / "artifacts/aot/templates").glob("*.jinja")]
# The name of a class never starts with an underscore.
NAME = r"[A-Za-z]\w*"


def compile_text(source: str, *flags: str) -> subprocess.CompletedProcess[str]:
    command = ["g++", "-std=gnu++17", "-xc++", *flags, "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def directives() -> str:
    """Collect the system headers and the macros that our own sources bring in."""
    text = "".join(path.read_text() for path in SOURCES)
    return "".join(re.findall(r"(?m)^#(?:include <|define ).*\n", text))


def global_names(headers: str, macros: set[str]) -> list[str]:
    """Try every word of the headers as a namespace, which can share its name with nothing else."""
    words = sorted(set(re.findall(rf"\b{NAME}", compile_text(headers, "-E").stdout)) - macros)
    # A keyword would derail the parser, but for the semicolons that let it recover.
    trials = "".join(f"namespace {word} {{}};;\n" for word in words)
    errors = compile_text(f'{headers}#line 1 "trial"\n{trials}', "-fsyntax-only").stderr
    lines = re.findall(r"(?m)^trial:(\d+):\d+: error: .*(?:redeclared|conflicts)", errors)
    return sorted({words[int(line) - 1] for line in lines})


def main() -> None:
    headers = directives()
    definitions = compile_text(headers, "-E", "-dM").stdout
    macros = set(re.findall(rf"(?m)^#define ({NAME})(?: |$)", definitions))
    names = {
        "macros": sorted(macros),
        "function_macros": sorted(re.findall(rf"(?m)^#define ({NAME})\(", definitions)),
        "globals": global_names(headers, macros),
    }
    print(json.dumps({kind: " ".join(words) for kind, words in names.items()}, indent=1))


if __name__ == "__main__":
    main()
