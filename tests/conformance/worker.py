"""Runs models on one interpreter module. It needs only NumPy, so any Python can run it.

    worker.py MODULE JOBS ANSWERS [--alone]

JOBS is a pickled list, and ANSWERS gets a pickle for each job, in order. Jobs run in a child
process, which is replaced when it dies. With --alone, each job has a child of its own.
"""

import ctypes
import importlib
import os
import pickle
import resource
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

CPU_SECONDS = 20
WALL_SECONDS = 300
THREADS_WITH_XNNPACK = 3  # An odd number shares work out unevenly.
# The built-in kernels take over after this warning, so the outputs alone would not show it.
DELEGATE_GAVE_UP = b"XNNPACK could not prepare"
M_PERTURB = -6  # glibc fills new memory with the complement of this option's value.
NARROW_BITS = {"bfloat16": 16, "float8_e4m3fn": 8, "float8_e5m2": 8}
NARROW_BITS |= {"int4": 4, "uint4": 4, "int2": 2}
"""NumPy lacks these types, so their bytes are copied straight to and from the tensor."""

libc = ctypes.CDLL(None)


def run(module, job):
    """Return the outputs of each call, or the runtime's message."""
    resolvers = module.OpResolverType
    resolver = resolvers.AUTO if job["xnnpack"] else resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    try:
        interpreter = module.Interpreter(
            model_content=job["model"],
            num_threads=THREADS_WITH_XNNPACK if job["xnnpack"] else 1,
            experimental_op_resolver_type=resolver,
        )
        return "ran", [call(interpreter, job, inputs) for inputs in job["calls"]]
    except (ValueError, RuntimeError) as error:
        return "refused", str(error)


def call(interpreter, job, inputs):
    for details, (_, shape, _) in zip(interpreter.get_input_details(), inputs, strict=True):
        if tuple(details["shape"]) != shape:
            interpreter.resize_tensor_input(details["index"], np.array(shape, np.int32))
    interpreter.allocate_tensors()
    for details, tensor in zip(interpreter.get_input_details(), inputs, strict=True):
        write(interpreter, details["index"], *tensor)
    interpreter.invoke()
    outputs = zip(interpreter.get_output_details(), job["output_types"], strict=True)
    return [read(interpreter, details, type_name) for details, type_name in outputs]


def write(interpreter, index, type_name, shape, data):
    if type_name == "string":
        interpreter.set_tensor(index, np.array(data, object).reshape(shape))
    elif data and type_name in NARROW_BITS:
        ctypes.memmove(address(interpreter, index), data, len(data))
    elif data:
        interpreter.set_tensor(index, np.frombuffer(data, type_name).reshape(shape))


def read(interpreter, details, type_name):
    index, shape = details["index"], tuple(details["shape"].tolist())
    if 0 in shape:
        return type_name, shape, [] if type_name == "string" else b""
    if bits := NARROW_BITS.get(type_name):
        view = interpreter.tensor(index)()
        size = min(view.nbytes, (view.size * bits + 7) // 8)
        return type_name, shape, ctypes.string_at(address(interpreter, index), size)
    values = np.asarray(interpreter.get_tensor(index))
    if values.dtype == object:
        return "string", shape, values.reshape(-1).tolist()
    return values.dtype.name, shape, values.tobytes()


def address(interpreter, index):
    return interpreter.tensor(index)().ctypes.data


def serve(module, jobs, answers, log, progress):
    """This is the child. It adds a byte to `progress` for each job that it finishes."""
    for job in jobs:
        os.ftruncate(log.fileno(), 0)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(WALL_SECONDS)
        libc.mallopt(M_PERTURB, job["fill"] ^ 0xFF)
        answer = run(module, job)
        libc.mallopt(M_PERTURB, 0)
        if DELEGATE_GAVE_UP in (said := os.pread(log.fileno(), 4000, 0)):
            answer = "crashed", said.decode(errors="replace")
        answers.write(pickle.dumps(answer, protocol=4))
        progress.write(b".")


def run_child(module, jobs, answers):
    """Return how many jobs the child finished, and its last words if it died."""
    with tempfile.TemporaryFile("a+b", 0) as log, tempfile.TemporaryFile("wb", 0) as progress:
        if (child := os.fork()) == 0:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
            try:
                serve(module, jobs, answers, log, progress)
            except BaseException:
                sys.excepthook(*sys.exc_info())
                os._exit(1)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        log.seek(0)
        return progress.tell(), f"{ending(code)}\n{log.read(4000).decode(errors='replace')}"


def ending(code):
    if -code in (signal.SIGPROF, signal.SIGALRM):
        return "it hung"
    return signal.Signals(-code).name if code < 0 else f"exit {code}"


def main(module_name, jobs_file, answers_file, alone=False):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ImportError):  # The reference can show bfloat16 only once this is loaded.
        importlib.import_module("ml_dtypes")
    module = importlib.import_module(module_name)
    jobs = pickle.loads(Path(jobs_file).read_bytes())
    with Path(answers_file).open("wb", 0) as answers:
        while jobs:
            batch = jobs[:1] if alone else jobs
            finished, last_words = run_child(module, batch, answers)
            if finished < len(batch):
                # An earlier job of the same child may have damaged the heap.
                note = " (after other cases)" if finished else ""
                answers.write(pickle.dumps(("crashed", last_words.replace("\n", note + "\n", 1))))
                finished += 1
            jobs = jobs[finished:]


if __name__ == "__main__":
    main(*sys.argv[1:])
