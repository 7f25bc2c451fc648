"""Usage: python runner.py EXTENSION INCLUDE_FOLDER STEP_SECONDS MEMORY_BYTES (NAME COMPILE_SECONDS)...

Has Enzyme compile each NAME.cpp in a process of its own, and runs NAME.job on it there. What they print goes to
NAME.log, and the Record to NAME.record. The driver is preloaded, so it sees each `malloc` of the compiled code.
It imports nothing of gradsmith, since every batch waits for it to start.
"""

import ctypes
import importlib.util
import os
import signal
import sys
from typing import Any

NOT_CPP = 3  # the exit status of a child whose source did not compile
_WRITE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC


def _load(path: str) -> Any:
    """By its path, since the package round it imports JAX."""
    spec = importlib.util.spec_from_file_location("enzyme_call", path)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _compile_and_call(enzyme: Any, source: str, include: str) -> None:
    flags = (f"-I{include}", "-w", "-fbracket-depth", "4096")
    kernel, _ = enzyme.create_enzyme_kernel(
        source, "offer", [], [], flags, enzyme.ABI.Primal, enzyme.Language.CPP, False, "", "cpu"
    )
    unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(enzyme.get_callback(), b"xla._CUSTOM_CALL_TARGET")
    call = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)(address)
    call(None, ctypes.byref(ctypes.pointer(ctypes.c_int64(kernel))), None, None, None)


def main() -> None:
    extension, include, step_seconds, memory_bytes, *rest = sys.argv[1:]
    ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)  # for `new` and `delete`
    enzyme, driver = _load(extension), ctypes.CDLL(None)
    driver.record_start.restype = driver.record_save.restype = ctypes.c_bool
    limits = ctypes.c_double(float(step_seconds)), ctypes.c_double(float(memory_bytes))
    for name, compile_seconds in zip(rest[::2], rest[1::2], strict=True):
        if not driver.record_start():
            sys.exit("cannot map a record")
        if (child := os.fork()) == 0:
            log = os.open(f"{name}.log", _WRITE)
            os.dup2(log, 1)
            os.dup2(log, 2)
            with open(f"{name}.cpp", encoding="utf-8") as source, open(f"{name}.job", "rb") as job:  # noqa: PTH123
                signal.setitimer(signal.ITIMER_PROF, float(compile_seconds))
                try:
                    _compile_and_call(enzyme, source.read(), include)
                except ValueError as error:
                    print(error, file=sys.stderr)
                    os._exit(NOT_CPP)
                signal.setitimer(signal.ITIMER_PROF, 0)
                driver.gradsmith_run(job.read(), *limits)
        if not driver.record_save(os.open(f"{name}.record", _WRITE), os.waitpid(child, 0)[1]):
            sys.exit(f"cannot write {name}.record")
    os._exit(0)  # LLVM's clean-up is of no use here, and takes time


if __name__ == "__main__":
    main()
