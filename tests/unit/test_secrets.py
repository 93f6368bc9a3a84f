import pytest

from builder.support.secrets import (
    has_credentials,
    redacted,
    remember_address,
    remember_header,
    without_credentials,
)
from helpers import write_recipe


@pytest.fixture(autouse=True)
def _no_secret_is_known(monkeypatch):
    monkeypatch.setattr("builder.support.secrets._known_secrets", set())


@pytest.mark.parametrize("host", ["git.example", "git.example:8443", "[2001:db8::1]"])
@pytest.mark.parametrize("secret", ["token", "me:pass", "me:p%40ss", "me:p@ss", "me:p#s?[s"])
def test_credentials_are_removed_whole(secret, host):
    url = f"https://{secret}@{host}/fork.git"
    assert has_credentials(url)
    assert without_credentials(url) == f"https://{host}/fork.git"
    assert redacted(f"cannot reach '{url}'") == f"cannot reach 'https://***@{host}/fork.git'"


@pytest.mark.parametrize(
    "address",
    ["https://git.example/fork@2", "ssh://git@git.example/fork", "git@git.example:fork", "http ["],
)
def test_an_address_with_no_secret_stays_as_written(address):
    assert without_credentials(address) == address


@pytest.mark.parametrize(
    "line",
    [
        "# https://hub.example/search?type=models",
        "# https://hub.example/data?select=person_detect.tflite",
        "# https://cdn.example/acme/models@main/a.tflite",
        "source: {git: 'https://models@git.example/models/fork.git'}",
        "source: {git: 'https://me:person@git.example/fork.git'}",
    ],
)
def test_an_address_in_a_recipe_does_not_blot_out_innocent_words(cli, line):
    result = cli("plan", write_recipe(line, models="models/person_detect.tflite"))
    assert "no file matches models/person_detect.tflite" in result.err


def test_a_short_setting_is_hidden_only_beside_its_name():
    remember_header("x-team=models")
    remember_address("https://git.example/fork?ref=main")
    assert redacted("models on main: x-team=models ref=main") == "models on main: *** ***"


def test_a_short_secret_is_still_hidden_where_it_stands_alone():
    remember_header("x-api-key=sesame")
    remember_header("x-team=a-long-random-value")
    remember_address("https://me:test@git.example/fork?token=abcd")
    assert redacted("sesame, a-long-random-value, 'test', abcd") == "***, ***, '***', ***"
