"""Writes configs/toolchain/xnnpack.json from XNNPACK's sources: generate_xnnpack_table.py TREE.

XNNPACK reaches its microkernels only through "configs", one per operation and type. For each
config the table holds where its microkernels lie. It also lists the operators' functions.
"""

import json
import re
import sys
from pathlib import Path

TABLE = Path(__file__).parents[1] / "configs/toolchain/xnnpack.json"
MICROKERNEL = r"xnn_\w+_ukernel\w*"
MIXED_FOLDERS = ("vbinary", "vunary", "vrnd")  # each holds many operations


def microkernel_prefixes(tree: Path) -> dict[str, str]:
    """For each microkernel, the start of the paths of it and its twins for other processors."""
    prefixes = {}
    for path in tree.glob("src/*-*/**/*.[cS]"):
        name = path.relative_to(tree)
        prefix = f"src/{name.parts[1]}/"
        if name.parts[1].endswith(MIXED_FOLDERS):
            prefix = f"{name.parent}/{'-'.join(name.stem.split('-')[:2])}-"
        for function in re.findall(f"(?:void|BEGIN_FUNCTION) ({MICROKERNEL})", path.read_text()):
            prefixes[function] = prefix
    return prefixes


def configs(tree: Path) -> dict[str, list[str]]:
    prefixes = microkernel_prefixes(tree)
    text = "".join(path.read_text() for path in sorted(tree.glob("src/configs/*.c")))
    definition = r"(?ms)^( *)static void init_(\w+)_config\(\w*\) ?\{(.*?)^\1\}"
    bodies = {name: body for _, name, body in re.findall(definition, text)}
    found = {}
    for name, getter in re.findall(r"(?ms)^const [^\n]*xnn_init_(\w+)_config\(\w*\)(.*?)^\}", text):
        body = "".join(bodies[once] for once in re.findall(r"XNN_INIT_ONCE\((\w+)\)", getter))
        # KleidiAI's microkernels are not in the tree.
        used = {prefixes[word] for word in re.findall(MICROKERNEL, body) if word in prefixes}
        found[name] = sorted(used)
    del found["hardware"]
    return found | {"binary_reference": [], "unary_reference": []}


def operators(tree: Path) -> list[str]:
    """Those that the subgraph API calls, as OPERATOR_LAYOUT_TYPES."""
    text = "".join(path.read_text() for path in tree.glob("src/subgraph/*.c"))
    return sorted(set(re.findall(r"xnn_((?:create|reshape|setup)_\w+_n[cdhwt]+\w*)\(", text)))


def main(tree: Path) -> None:
    rows = [
        f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(configs(tree).items())
    ]
    body = ",\n".join(rows)
    TABLE.write_text(
        f'{{"configs": {{\n{body}\n}},\n"operators": {json.dumps(operators(tree), indent=2)}}}\n'
    )
    print(f"{len(rows)} configs written to {TABLE}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
