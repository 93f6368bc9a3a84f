"""Installs parts side by side: install JOB.json.

All that it leaves outside the scratch volume goes into the image.
"""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

from ..messages import emit, read_job
from .commands import InstallError, run
from .conda_forge import conda_downloads
from .debian import package_downloads, pool_download
from .downloads import ByteCount, Download, DownloadError, fetch
from .messages import CERTIFICATES, InstallFailed, InstallJob, InstallProgress, Part
from .pypi import wheel_downloads
from .source_trees import unpack_sources
from .unpacking import unpack

EXIT_FAILED = 3
_DOWNLOADS_AT_ONCE = 8
_TASKS_AT_ONCE = 10
_MOST_BUSY_PROCESSORS = 4  # More would need more memory than the container has.
_SECONDS_BETWEEN_REPORTS = 0.5


class Installer:
    def __init__(self, job: InstallJob) -> None:
        self._job = job
        self._bytes = ByteCount()
        self._downloaders = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
        self._processors = threading.Semaphore(min(os.cpu_count() or 1, _MOST_BUSY_PROCESSORS))

    def install(self) -> None:
        parts = self._job.parts
        with_files = [(part, partial(self._put_files_in_place, part)) for part in parts]
        self._side_by_side(with_files, is_downloading=True)
        # A part's last commands may need another part, as a foreign Python needs its emulator.
        commands = [(part, partial(self._run, each)) for part in parts for each in part.finish]
        self._side_by_side(commands, is_downloading=False)

    def _side_by_side(
        self, tasks: Sequence[tuple[Part, Callable[[], None]]], *, is_downloading: bool
    ) -> None:
        """Report while the work goes on, and raise its first error without waiting for the rest."""
        pool = ThreadPoolExecutor(_TASKS_AT_ONCE)
        names = {pool.submit(task): part.name for part, task in tasks}
        pending: set[Future[None]] = set(names)
        while pending:
            unfinished = list({names[future]: None for future in names if future in pending})
            emit(InstallProgress(*self._bytes.totals(), unfinished, is_downloading))
            done, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
            for future in done:
                future.result()

    def _put_files_in_place(self, part: Part) -> None:
        started = {}
        for downloads in self._look_up(part):
            for download in downloads:
                self._bytes.note(download, 0, download.size)
                started[download] = self._downloaders.submit(self._fetch_and_unpack, download)
        for future in started.values():
            future.result()
        self._write_receipt(part, list(started))

    def _look_up(self, part: Part) -> Iterator[list[Download]]:
        yield [pool_download(file, self._job) for file in part.pool]
        yield package_downloads(part.debian)
        yield from map(partial(conda_downloads, solver=self._job.solver), part.conda)
        yield from map(wheel_downloads, part.pypi)

    def _fetch_and_unpack(self, download: Download) -> None:
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, download.name)
            fetch(download, archive, self._bytes)
            with self._processors:
                (unpack_sources if download.copy_to else unpack)(archive, download.placement)
            if download.copy_to:
                Path(download.copy_to).mkdir(parents=True, exist_ok=True)
                shutil.copy(archive, download.copy_to)

    def _write_receipt(self, part: Part, downloads: Sequence[Download]) -> None:
        receipt = Path(self._job.receipts, part.name)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        lines = sorted(f"{download.name} {download.digest}\n" for download in downloads)
        receipt.write_text("".join(lines))

    def _run(self, command: Sequence[str]) -> None:
        with self._processors:
            run(*command)


def _keep_scratch_files_out_of_the_image(job: InstallJob) -> None:
    scratch = Path("scratch").absolute()
    scratch.mkdir()
    certificates = str(Path(CERTIFICATES).absolute())
    os.environ.update(job.environment)
    os.environ.update(
        HOME=str(scratch),
        TMPDIR=str(scratch),
        SSL_CERT_FILE=certificates,
        PIP_CERT=certificates,
        PIP_NO_CACHE_DIR="1",
        PIP_DISABLE_PIP_VERSION_CHECK="1",
        PIP_ROOT_USER_ACTION="ignore",
    )


def main(job_file: str) -> None:
    job = read_job(InstallJob, job_file)
    _keep_scratch_files_out_of_the_image(job)
    try:
        Installer(job).install()
    except (InstallError, OSError) as error:
        is_source = isinstance(error, DownloadError) and error.download.copy_to is not None
        emit(InstallFailed(str(error), is_source))
        os._exit(EXIT_FAILED)  # An ordinary exit would wait for every other download.


if __name__ == "__main__":
    main(*sys.argv[1:])
