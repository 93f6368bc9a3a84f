"""Writes configs/toolchain/xnnpack.json from XNNPACK's sources: generate_xnnpack_table.py TREE.

XNNPACK reaches its microkernels only through "configs", one per operation and type. For each
config the table holds where its microkernels lie. It also lists the operators' functions.
"""

import json
import re
import sys
from pathlib import Path

TABLE = Path(__file__).parents[1] / "configs/toolchain/xnnpack.json"

# A folder whose name ends so holds many operations, which only the files' names tell apart.
MIXED_FOLDERS = ("vbinary", "vunary", "vrnd")

MICROKERNEL = re.compile(r"xnn_\w+_ukernel\w*")
MICROKERNEL_DEFINITION = re.compile(rf"(?:void|BEGIN_FUNCTION) ({MICROKERNEL.pattern})")
# A config's getter runs an initialiser once, and the initialiser names the microkernels.
GETTER = re.compile(
    r"^const [^\n]*xnn_init_(?P<name>\w+)_config\(\w*\)(?P<body>.*?)^\}", re.MULTILINE | re.DOTALL
)
INITIALISER_CALL = re.compile(r"XNN_INIT_ONCE\((\w+)\)")
INITIALISER = re.compile(
    r"^(?P<indent> *)static void init_(?P<name>\w+)_config\(\w*\) ?\{(?P<body>.*?)^(?P=indent)\}",
    re.MULTILINE | re.DOTALL,
)
# An operator's function is named as in xnn_create_convolution2d_nhwc_f32, where nhwc is a layout.
OPERATOR_CALL = re.compile(r"xnn_((?:create|reshape|setup)_\w+_n[cdhwt]+\w*)\(")


def microkernel_prefixes(tree: Path) -> dict[str, str]:
    """For each microkernel, the start of the paths of it and its versions for other processors."""
    prefixes = {}
    for path in tree.glob("src/*-*/**/*.[cS]"):
        relative = path.relative_to(tree)
        family = relative.parts[1]
        if family.endswith(MIXED_FOLDERS):
            type_and_operation = "-".join(relative.stem.split("-")[:2])
            prefix = f"{relative.parent}/{type_and_operation}-"
        else:
            prefix = f"src/{family}/"
        for function in MICROKERNEL_DEFINITION.findall(path.read_text()):
            prefixes[function] = prefix
    return prefixes


def configs(tree: Path) -> dict[str, list[str]]:
    """For each config, how the paths of its microkernels start."""
    prefixes = microkernel_prefixes(tree)
    text = "".join(path.read_text() for path in sorted(tree.glob("src/configs/*.c")))
    initialisers = {match["name"]: match["body"] for match in INITIALISER.finditer(text)}
    found = {}
    for getter in GETTER.finditer(text):
        code = "".join(initialisers[name] for name in INITIALISER_CALL.findall(getter["body"]))
        # KleidiAI's microkernels are named here, but they are not in the tree.
        used = {prefixes[name] for name in MICROKERNEL.findall(code) if name in prefixes}
        found[getter["name"]] = sorted(used)
    # Every runtime needs the config that describes the processor, so it must never be cut.
    del found["hardware"]
    # These two are defined in src/reference/, and have no microkernels.
    return found | {"binary_reference": [], "unary_reference": []}


def operators(tree: Path) -> list[str]:
    """The operators' functions that the subgraph API calls, without their xnn_ prefix."""
    text = "".join(path.read_text() for path in tree.glob("src/subgraph/*.c"))
    return sorted(set(OPERATOR_CALL.findall(text)))


def main(tree: Path) -> None:
    # With one config on each line, a change of XNNPACK makes a diff that can be read.
    lines = [
        f"  {json.dumps(name)}: {json.dumps(paths)}"
        for name, paths in sorted(configs(tree).items())
    ]
    configs_json = "{\n" + ",\n".join(lines) + "\n}"
    operators_json = json.dumps(operators(tree), indent=2)
    TABLE.write_text(f'{{"configs": {configs_json},\n"operators": {operators_json}}}\n')
    print(f"{len(lines)} configs written to {TABLE}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
