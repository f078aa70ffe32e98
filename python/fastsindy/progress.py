"""One bar for a call that has run for a while, in a terminal or a notebook."""

import sys
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeAlias

Report: TypeAlias = Callable[[float], None]  # takes the share of a stage that is done

_DELAY = 2.0  # seconds before the bar appears
_INTERVAL = 0.2
_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} snapshots [{elapsed}<{remaining}]"

_current: ContextVar["Progress | None"] = ContextVar("progress", default=None)


def is_watched() -> bool:
    """Whether a bar would be seen."""
    if "ipykernel" in sys.modules and "IPython" in sys.modules:
        return hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # there is no such stream, or it is closed
        return False


def begin(label: str, snapshots: int) -> Report:
    """Starts a stage of the current call. Only a report, which quick work never makes, sets the bar going."""
    progress = _current.get()
    if progress is None:
        return ignore
    progress.stage, progress.share = (label, snapshots), 0.0
    return progress.report


def ignore(share: float) -> None:
    """The report for work that nobody follows."""


class Progress:
    """The span of one call. A thread draws the bar, so that it moves on while a read or a solver is slow."""

    stage = ("", 0)
    share = 0.0
    _woken = False
    _drawing: tuple[threading.Thread, threading.Event] | None = None

    def __enter__(self) -> None:
        self._started = time.monotonic()
        self._token = _current.set(self)

    def __exit__(self, *failure: object) -> None:
        _current.reset(self._token)
        if self._drawing:
            thread, finished = self._drawing
            finished.set()
            thread.join()

    def report(self, share: float) -> None:
        self.share = share
        if self._woken:
            return
        self._woken = True
        if is_watched():
            finished = threading.Event()
            thread = threading.Thread(target=self._draw, args=(finished,), daemon=True)
            thread.start()
            self._drawing = thread, finished

    def _draw(self, finished: threading.Event) -> None:
        if finished.wait(self._started + _DELAY - time.monotonic()):
            return
        from tqdm import tqdm

        def position() -> tuple[str, int, int]:
            label, total = self.stage
            return label, total, min(round(self.share * total), total)

        label, total, done = position()
        with tqdm(None, label, total, leave=False, unit_scale=True, bar_format=_FORMAT, initial=done) as bar:
            while not finished.wait(_INTERVAL):
                label, total, done = position()
                if (label, total) != (bar.desc, bar.total) or done < bar.n:
                    bar.desc, bar.initial = label, 0
                    bar.reset(total)
                if not bar.update(done - bar.n):
                    bar.refresh()
