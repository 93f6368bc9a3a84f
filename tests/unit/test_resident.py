"""The locking of running code in memory."""

import mmap
import re
import sys
from pathlib import Path

import pytest

from builder.guest.resident import ResidentCode, Segment, code_segments

MAPS = """\
00400000-00401000 r--p 00000000 00:2a 17    /opt/my tools/clang
00401000-00404000 r-xp 00001000 00:2a 17    /opt/my tools/clang
00404000-00405000 rw-p 00004000 00:2a 17    /opt/my tools/clang
7f0000000000-7f0000270000 rwxp 00000000 00:00 0
7ffc00000000-7ffc00002000 r-xp 00000000 00:00 0    [vdso]
"""


def locked_pages():
    kilobytes = re.search(r"VmLck:\s+(\d+) kB", Path("/proc/self/status").read_text())[1]
    return int(kilobytes) * 1024 // mmap.PAGESIZE


def test_only_code_from_files_counts():
    assert code_segments(MAPS) == {Segment(0x3000, "/opt/my tools/clang", 0x1000)}


@pytest.mark.skipif(sys.platform != "linux", reason="locks as only Linux does")
def test_code_is_locked_up_to_the_allowance_and_while_it_runs(tmp_path):
    def program(pages):
        path = tmp_path / str(pages)
        # As with a real program, the file ends before its last page does.
        path.write_bytes(bytes(pages * mmap.PAGESIZE - 1))
        return Segment(pages * mmap.PAGESIZE, str(path), 0)

    code = ResidentCode(allowance=4 * mmap.PAGESIZE)
    code.hold({program(1), program(2), program(4), Segment(1, "gone (deleted)", 0)})
    assert locked_pages() == 1 + 2
    code.hold({program(4)})
    assert locked_pages() == 4
    code.hold(set())
    assert locked_pages() == 0
