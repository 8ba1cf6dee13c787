"""Keeping a reused Python worker quick between tasks."""

import ctypes
import gc
import socket
import sys
import traceback
import zipimport
from contextlib import suppress
from functools import cache

_modules_when_frozen = 0

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's names for mallopt's settings


def hurry() -> None:
    """Acknowledge what the JVM has sent. Call it as a task starts.

    Over TCP the JVM holds back the task's input until then, and Linux would wait 40 ms.
    """
    _reuse_freed_memory()
    callers = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    # Only time is lost on another system or another layout of PySpark. Unix sockets do not wait.
    with suppress(StopIteration, KeyError, AttributeError, OSError):
        main = next(frame for frame in callers if "infile" in frame.f_code.co_varnames)
        descriptor = main.f_locals["infile"].fileno()
        with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


@cache
def _reuse_freed_memory() -> None:
    """glibc gives each freed array back to the system, and the next one faults in page by page."""
    with suppress(AttributeError, OSError, TypeError):  # another C library
        configure = ctypes.CDLL(None).mallopt
        configure(_MMAP_THRESHOLD, 32 << 20)
        configure(_TRIM_THRESHOLD, 128 << 20)


def settle() -> None:
    """Spare the next task two costs that would dwarf a short pass. Call it as a task ends."""
    global _modules_when_frozen

    # Before each task Spark invalidates import caches, and each zip importer then re-reads its
    # archive: some 60 ms. Python makes these importers again, from memory, if it needs them.
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimport.zipimporter):
            del sys.path_importer_cache[path]

    # After each task Spark collects garbage, which walks every object of every loaded library.
    if len(sys.modules) != _modules_when_frozen:
        gc.freeze()
        _modules_when_frozen = len(sys.modules)
