"""Every released command keeps its flags, arguments, defaults and environment variables."""

from pathlib import Path

import click
import pytest

from builder.cli import main
from released.release import RELEASE, read_json, released_part

RELEASED = read_json(RELEASE / "commands.json")


def find_command(words):
    context = click.Context(main.commands, **main.commands.context_settings)
    for word in words.split()[1:]:
        command = context.command.get_command(context, word)
        assert command, f"`{words}` is gone"
        context = click.Context(command, context)
    return context


def describe(context):
    """Each parameter by what a user types: a flag's spelling, or an argument's position."""
    table, position = {}, 0
    for parameter in context.command.get_params(context):
        if isinstance(parameter, click.Argument):
            position += 1
            spellings = [f"argument {position}"]
        else:
            spellings = parameter.opts
        table |= dict.fromkeys(spellings, describe_parameter(parameter))
    return table


def describe_parameter(parameter):
    facts = parameter.to_info_dict()
    default = facts["default"]
    return {
        "values": 0 if facts.get("is_flag") else facts["nargs"],  # -1 is any number
        "repeats": facts["multiple"],
        "required": facts["required"],
        "default": str(default) if isinstance(default, Path) else default,
        "variable": facts["envvar"],
        "range": [facts["type"].get("min"), facts["type"].get("max")],
    }


@pytest.mark.parametrize("words", RELEASED)
def test_a_command_keeps_its_parameters(words):
    today = describe(find_command(words))
    assert released_part(today, RELEASED[words]) == RELEASED[words]
    added = today.keys() - RELEASED[words].keys()
    assert [name for name in added if today[name]["required"]] == []


@pytest.mark.parametrize("words", RELEASED)
def test_help_exits_0_and_an_unknown_flag_exits_2(cli, words):
    command = words.removeprefix("tflite-builder")
    assert cli(f"{command} --help").code == 0
    assert cli(f"{command} --no-such-flag").code == 2


@pytest.mark.parametrize(
    ("variable", "command_line", "code", "sign"),
    [
        ("TFLITE_BUILDER_REMOTE_CACHE", "build bell.yaml", 2, "--remote-cache"),
        ("TFLITE_BUILDER_REMOTE_EXECUTOR", "build bell.yaml", 2, "--remote-executor"),
        ("TFLITE_BUILDER_REMOTE_JOBS", "build bell.yaml", 2, "--remote-jobs"),
        ("TFLITE_BUILDER_IMAGE_REPOSITORY", "image push", 2, "Not Valid"),
        ("ANDROID_NDK_HOME", "build many-keys.yaml --only aar", 3, "Not Valid"),
    ],
)
def test_a_variable_is_read(cli, monkeypatch, variable, command_line, code, sign):
    monkeypatch.setenv(variable, "Not Valid")
    result = cli(command_line)
    assert result.code == code
    assert sign in result.err


def test_the_state_folder_can_be_moved(cli, monkeypatch):
    monkeypatch.setenv("TFLITE_BUILDER_STATE", str(Path("state").absolute()))
    cli("build bell.yaml")
    assert any(Path("state").iterdir())


def test_nightly_reports_to_github_actions(cli, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    assert "::error title=porch" in cli("nightly products --out new-store").err
    assert "porch" in Path("summary.md").read_text("utf-8")
