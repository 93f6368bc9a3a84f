"""Keeps a full disk or a closed pipe on standard output or error from cutting a command short."""

import io
import sys
from typing import Any, TextIO


class GuardedStreams:
    """Replaces standard output and error with streams that note a failed write and go on."""

    def __init__(self) -> None:
        self._files: dict[str, _ForgivingFile] = {}
        sys.stdout = self._guard("standard output", sys.stdout)
        sys.stderr = self._guard("standard error", sys.stderr)

    def failures(self) -> dict[str, OSError]:
        """Give each stream that lost text. A reader that left, as `head` does, wanted no more."""
        return {
            name: file.error
            for name, file in self._files.items()
            if file.error and not isinstance(file.error, BrokenPipeError)
        }

    def _guard(self, name: str, stream: TextIO) -> TextIO:
        if not isinstance(stream, io.TextIOWrapper):
            return stream
        # Any file name can then be printed, in any locale.
        stream.reconfigure(errors="backslashreplace")
        if stream.isatty():
            return stream
        file = self._files[name] = _ForgivingFile(stream.fileno(), "w", closefd=False)
        buffer = io.BufferedWriter(file)
        return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)


class _ForgivingFile(io.FileIO):
    """After one write has failed it drops the rest, so that the output has no hole in it."""

    error: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.error is None:
            try:
                return super().write(data)
            except OSError as error:
                self.error = error
        return memoryview(data).nbytes
