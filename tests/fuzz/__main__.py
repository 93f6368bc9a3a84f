"""Runs many mutated inputs through the command, and exits 1 if any of them finds a fault."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from fuzz.readers import READERS, make_input
from fuzz.running import Worker, save_failure

INPUTS_PER_BATCH = 2500


def parse_arguments():
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("--inputs", type=int, default=100_000, help="How many, in all.")
    parser.add_argument("--seed", type=int, default=0, help="Each reader's first seed.")
    parser.add_argument("--reader", action="append", choices=READERS, help="May be repeated.")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="Workers at once.")
    parser.add_argument("--python", default=sys.executable, help="Test this installation.")
    parser.add_argument(
        "--failures", type=Path, default=Path(tempfile.gettempdir(), "tflite-builder-fuzz")
    )
    return parser.parse_args()


def batches(options):
    shares = {reader: READERS[reader][1] for reader in options.reader or READERS}
    for reader, share in shares.items():
        count = -(-options.inputs * share // sum(shares.values()))  # This rounds up.
        seeds = range(options.seed, options.seed + count)
        for start in range(0, count, INPUTS_PER_BATCH):
            yield reader, seeds[start : start + INPUTS_PER_BATCH]


def run_batch(options, batch):
    """Print each fault at once. Return a line of figures, and a count of each outcome."""
    reader, seeds = batch
    counts = Counter()
    times = []
    with Worker(options.python) as worker:
        for seed in seeds:
            given = make_input(reader, seed)
            outcome = worker.run(given)
            counts["faults" if outcome.fault else f"exit {outcome.exit_code}"] += 1
            times.append(outcome.seconds)
            if outcome.fault:
                print(
                    save_failure(reader, seed, given, outcome.fault, options.failures), flush=True
                )
    timing = f"{1000 * sum(times) / len(times):.1f} ms each, {max(times):.1f} s at most"
    return f"{reader} {seeds[0]} to {seeds[-1]}: {tally(counts)}; {timing}", counts


def tally(counts):
    return ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))


def main():
    options = parse_arguments()
    total = Counter(faults=0)
    with ProcessPoolExecutor(options.jobs) as pool:
        for line, counts in pool.map(partial(run_batch, options), batches(options)):
            print(line, flush=True)
            total.update(counts)
    print(f"{total.total():,} inputs: {tally(total)}")
    return 1 if total["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
