"""Prints how much memory and disk the engine's machine has free."""

import json
import shutil
from pathlib import Path


def main() -> None:
    memory = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
    available = int(memory["MemAvailable:"]) * 1024
    print(json.dumps({"available": available, "free_disk": shutil.disk_usage(".").free}))


if __name__ == "__main__":
    main()
