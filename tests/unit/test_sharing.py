import os
from pathlib import Path

import pytest

from builder.compile.remote import parse_remote
from builder.guest.prune import prune
from helpers import write_recipe


def test_a_password_leaves_the_address_and_is_scrubbed_from_output():
    remote = parse_remote("https://ci:p%40ss@cache.example/x", None, ["X-Key=Bearer s3cret"], [], 1)
    assert remote.cache == "https://cache.example/x"
    assert "Authorization=Basic Y2k6cEBzcw==" in remote.files("7.7.1")["remote.bazelrc"].decode()
    assert remote.scrubbed("no such token s3cret or Y2k6cEBzcw==") == "no such token *** or ***"
    assert "s3cret" not in repr(remote)


@pytest.mark.parametrize(
    "flags",
    [
        ["--remote-cache", "ftp://ci:s3cret@cache.example"],
        ["--remote-executor", "https://ci:s3cret@cache.example"],
        ["--remote-cache", "grpc://cache.example", "--remote-header", "A=s3cret\nbuild --x"],
    ],
)
def test_a_bad_setting_is_refused_and_not_repeated(cli, flags):
    result = cli("build", write_recipe(), *flags)
    assert result.code == 2
    assert "s3cret" not in result.err


def test_pruning_takes_the_least_recently_used_whole_entries(project):
    for age, name in enumerate(["cache/new", "cache/old/a", "cache/old/b", "outside"]):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(bytes(10))
        os.utime(name, (100 - age, 100 - age))
    assert prune({"c": ("cache", "*")}, None) == {"c": {"bytes": 30, "removed_bytes": 0}}
    assert prune({"c": ("cache", "*")}, 25) == {"c": {"bytes": 10, "removed_bytes": 20}}
    assert (list(Path("cache").iterdir()), Path("outside").exists()) == ([Path("cache/new")], True)
