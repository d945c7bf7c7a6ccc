"""Progress and notices, on stderr."""

import sys
import threading
import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from hybrid.display.progress_text import progress_text
from hybrid.display.words import one_line
from hybrid.progress import Progress

_QUIET_SECONDS = 0.3  # quicker work shows no progress
_LOG_SECONDS = 10.0  # between lines, where stderr is no terminal
_FIRST_RUN_STAGES = ("compiling", "downloading", "exporting")


class Messages:
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._live: Live | None = None
        self._stage, self._since = "", time.monotonic()
        self._showing = threading.RLock()

    def progress(self, progress: Progress) -> None:
        with self._showing:
            now, is_new = time.monotonic(), progress.stage != self._stage
            self._stage, self._since = progress.stage, now if is_new else self._since
            announce = is_new and progress.stage in _FIRST_RUN_STAGES
            if not sys.stderr.isatty():
                if announce or now - self._since > _LOG_SECONDS:
                    self._since = now
                    self.notice(progress_text(progress, bar_cells=0))
                return
            if self._live is None and (announce or now - self._since > _QUIET_SECONDS):
                self._live = Live(console=self._console, auto_refresh=False, transient=True, redirect_stdout=False)
                self._live.start()
            if self._live:
                self._live.update(Text(progress_text(progress, bar_cells=24)), refresh=True)

    def notice(self, message: str) -> None:
        with self._showing:
            self.clear()
            print(f"hybrid: {one_line(message)}", file=sys.stderr, flush=True)

    def clear(self) -> None:
        with self._showing:
            if self._live:
                self._live.stop()
                self._live = None
