"""Decides what a first recipe should build for a board."""

from packaging.version import Version

from builder.recipe.starter import StarterTarget
from builder.support.progress import Progress
from builder.toolchain.linux_targets import root_of
from builder.toolchain.pins import oldest_python
from builder.verify.board.facts import BoardFacts, describe_board
from builder.verify.board.ssh import Board


def target_for_board(host: str, progress: Progress) -> StarterTarget:
    board = describe_board(Board(host))
    progress.note(_summary(board))
    has_python = board.python is not None and Version(board.python) >= Version(oldest_python())
    if not has_python:
        progress.note(f"A wheel needs Python {oldest_python()} or later, so this is a C library.")
    built_for = root_of(board.platform).glibc
    if built_for and board.glibc and board.glibc < Version(built_for).minor:
        progress.warn(
            f"{board.platform.name} is built against glibc {built_for}, which is newer than the "
            "board's. If the result does not load there, give the board's root as `sysroot`."
        )
    if board.lacking:
        progress.warn(
            f"{board.platform.name} needs {' and '.join(board.lacking)}, which the board lacks, so "
            "it will refuse this runtime. On 32-bit Arm, a C library for armv6l runs there."
        )
    cpu = board.cpu.name if board.cpu else None
    return StarterTarget(board.platform.short_name, cpu, has_python)


def _summary(board: BoardFacts) -> str:
    facts = [
        board.cpu.name if board.cpu else None,
        f"glibc 2.{board.glibc}" if board.glibc else None,
        f"Python {board.python}" if board.python else "no Python",
    ]
    return f"{board.name} is {board.platform.name}, with {', '.join(filter(None, facts))}."
