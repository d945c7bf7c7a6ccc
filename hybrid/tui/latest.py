"""A thread that only ever does the newest piece of work."""

import threading
from collections.abc import Callable

Work = Callable[[threading.Event], None]


class LatestOnly:
    """Work that has not started is dropped for newer work; work that has gets its event set, and may give up.

    Textual's exclusive workers cannot stop a running thread, and would start another for every keystroke.
    """

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._changed = threading.Condition()
        self._next: Work | None = None
        self._superseded = threading.Event()
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def submit(self, work: Work | None, *, interrupt: bool = True) -> None:
        """None only cancels. Unless told to `interrupt`, it lets work that has started finish."""
        with self._changed:
            if interrupt:
                self._superseded.set()
            self._next = work
            self._changed.notify()

    def close(self) -> None:
        self._closed = True
        self.submit(None)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._next or self._closed)
                work, self._next = self._next, None
                superseded = self._superseded = threading.Event()
            if work is None:
                return
            try:
                work(superseded)
            except Exception as error:
                self._on_error(error)
