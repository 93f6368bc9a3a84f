"""Runs the command once for each line of its input, under a cap on memory and on processor time.

It is a script that imports nothing of the tests, so that it can run on another installation too.
"""

import contextlib
import gc
import io
import json
import math
import os
import resource
import sys
import time
import traceback

MEMORY_BYTES = 1 << 30
RUNS_BETWEEN_COLLECTIONS = 200
# A run this long may leave so much garbage that the next large input would not fit.
SECONDS_OF_A_LARGE_RUN = 0.1


class MemoryErrorWatch:
    """Sees each MemoryError as it is raised, even if the code that it passes through catches it."""

    def __init__(self):
        self.place = None

    def on_call(self, frame, _event, _argument):
        frame.f_trace_lines = False
        return self.on_event

    def on_event(self, frame, event, argument):
        if event == "exception" and issubclass(argument[0], MemoryError) and not self.place:
            self.place = f"{frame.f_code.co_filename}:{frame.f_lineno}"
        return self.on_event


def set_soft_limit(kind, limit):
    resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def answer(run, request):
    os.chdir(request["folder"])
    # The system ends the process with SIGXCPU, even in the middle of a call into C.
    set_soft_limit(resource.RLIMIT_CPU, math.ceil(time.process_time() + request["seconds"]))
    output = io.StringIO()
    watch = MemoryErrorWatch()
    started = time.process_time()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        sys.settrace(watch.on_call if request["watch_memory"] else None)
        try:
            exit_code = run(request["arguments"])
        except BaseException:
            exit_code = None
            traceback.print_exc()
        sys.settrace(None)
    return {
        "exit_code": exit_code,
        "memory_error": watch.place,
        "seconds": time.process_time() - started,
        "output": output.getvalue()[-600:],
    }


def main():
    set_soft_limit(resource.RLIMIT_AS, MEMORY_BYTES)
    set_soft_limit(resource.RLIMIT_CORE, 0)
    from builder.cli.main import run

    # The imports are slow under the watch, and are no part of any input's time.
    with contextlib.redirect_stdout(io.StringIO()):
        run(["--help"])
    for count, line in enumerate(sys.stdin, 1):
        reply = answer(run, json.loads(line))
        print(json.dumps(reply), flush=True)
        if count % RUNS_BETWEEN_COLLECTIONS == 0 or reply["seconds"] > SECONDS_OF_A_LARGE_RUN:
            # The command expects to run once, and hides all that exists from the collector.
            gc.unfreeze()
            gc.collect()


if __name__ == "__main__":
    main()
