"""Damages bytes, text and plain data. Each function takes a seeded `random.Random`."""

import copy

ODD_NAMES = (
    *("", ".", "/", "./", "a/", "a//b", "a/./b", "../a", "a\\b", "C:\\a", " ", "\0", "a\0b", "\n"),
    *("é", "\udcff", "\udcff.so", "\udcff.class", "%s{0}", "[red]", "~nobody-at-all", "n" * 300),
    *(".so", ".a", ".class", ".npy", "a.so/", "jni/x86/", "libs/.jar", "a/" * 400 + "a.so"),
)
ODD_VALUES = (
    *(None, True, False, 0, -1, 2**31, 2**63, -(2**63), 10**400, 0.5, 1e308),
    *(float("nan"), float("inf"), [], {}, [[]], [None], {"": {}}, "1e999", "9" * 5000, "²"),
    *ODD_NAMES,
)
_YAML_TOKENS = (
    *("&a ", "*a ", "<<: ", "<<: *a", "? ", ": ", "- ", "---\n", "...\n", "%YAML 9.9\n", "|\n"),
    *("!!binary ", "!!int ", "!!bool ", "!!timestamp ", "!!set ", "!ENV ", "!%ff ", "2020-13-45"),
    *("[", "]", "{", "}", ",", "'", '"', "#", "\t", "\r", "\n", "\ufeff", "\xa0", "\x85", "~"),
    *('"\\0"', '"\\ud800"', '"\\UFFFFFFFF"', "[" * 2000, "{a: " * 500, "1:" * 2000, "0" * 5000),
)


def as_bytes(text):
    return text.encode(errors="surrogateescape")


def extreme_number(random, width, near=0):
    """Pick a value at which the arithmetic on a field of `width` bytes tends to go wrong."""
    top = 1 << 8 * width
    edges = (0, 1, 2, top - 1, top - 2, top - 4, top // 2, top // 2 - 1, top // 4, near + 1)
    others = (near - 1, near + 4, near * 2, 1 << random.randrange(8 * width), random.randrange(64))
    return random.choice(edges + others) % top


def set_field(random, content, offset, width, byte_order="little"):
    old = int.from_bytes(content[offset : offset + width], byte_order)
    new = extreme_number(random, width, old).to_bytes(width, byte_order)
    return content[:offset] + new + content[offset + width :]


def mutate_bytes(random, content, fields=(), byte_order="little"):
    """Make a few changes. `fields` has the offset and the width of each number that is known."""
    for _ in range(random.choice((1, 1, 1, 2, 2, 3, 6))):
        start = random.randrange(len(content) or 1)
        end = start + random.choice((1, 2, 4, 8, 16, 64, 512))
        roll = random.random()
        if fields and roll < 0.5:
            content = set_field(random, content, *random.choice(fields), byte_order)
        elif roll < 0.7:
            width = random.choice((1, 2, 4, 4, 8))
            aligned = start - start % width if byte_order == "little" else start
            content = set_field(random, content, aligned, width, byte_order)
        elif roll < 0.85:
            content = content[:start] + random.randbytes(1) + content[start + 1 :]
        elif roll < 0.89:
            content = content[:start]
        elif roll < 0.92:
            content = content[:start] + content[end:]
        elif roll < 0.95:
            content = content[:start] + content[start:end] * random.choice((2, 50)) + content[end:]
        else:
            # A splice puts another part of the file here, and moves nothing.
            source = random.randrange(len(content) or 1)
            splice = content[source : source + end - start]
            content = content[:start] + splice + content[start + len(splice) :]
    return content


def mutate_yaml(random, text):
    for _ in range(random.choice((1, 1, 2, 4))):
        starts = [0, *(index + 1 for index, letter in enumerate(text) if letter in " \n")]
        start = random.choice(starts)
        end = start + random.choice((0, 0, 1, 8, 40))
        inserted = random.choice((*_YAML_TOKENS, "", text[random.choice(starts) :][:60]))
        text = text[:start] + inserted + text[end:]
    if random.random() < 0.03:
        text = _alias_bomb(random) + text
    content = text.encode(random.choice(("utf-8",) * 8 + ("utf-16", "utf-8-sig")))
    return mutate_bytes(random, content) if random.random() < 0.15 else content


def _alias_bomb(random):
    layout = random.choice(("[{}]", "{{<<: [{}]}}"))
    lines = ["x-0: &b0 {a: b}"]
    for level in range(1, random.choice((3, 12))):
        lines.append(f"x-{level}: &b{level} " + layout.format(", ".join([f"*b{level - 1}"] * 9)))
    return "\n".join(lines) + "\n"


def mutate_data(random, data):
    """Replace, remove, rename or swap a few values, so that a parser passes them on."""
    data = copy.deepcopy(data)
    for _ in range(random.choice((1, 1, 2, 3))):
        if not (places := list(_places(data))):
            break
        parent, key = random.choice(places)
        roll = random.random()
        if roll < 0.6:
            parent[key] = copy.deepcopy(random.choice(ODD_VALUES))
        elif roll < 0.75:
            del parent[key]
        elif roll < 0.85 and isinstance(parent, dict):
            parent[random.choice(ODD_NAMES)] = parent.pop(key)
        else:
            other_parent, other_key = random.choice(places)
            parent[key] = copy.deepcopy(other_parent[other_key])
    return data


def _places(data):
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from _places(data[key])
