"""Locks that a forked child does not inherit in a held state."""

import os
import threading

_locks: dict[tuple[str, int], "threading.RLock"] = {}


def process_lock(name: str) -> "threading.RLock":
    """This process's re-entrant lock of this name."""
    key = (name, os.getpid())
    return _locks.get(key) or _locks.setdefault(key, threading.RLock())
