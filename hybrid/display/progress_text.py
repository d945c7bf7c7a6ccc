"""Progress in one line."""

from hybrid.display.words import percent, size
from hybrid.progress import Progress


def progress_text(progress: Progress, bar_cells: int) -> str:
    if not progress.total:
        return f"{progress.label}…{f' {progress.done:,}' if progress.done else ''}"
    share = min(progress.done / progress.total, 1)
    filled = int(share * bar_cells)
    amount = f"{percent(share)} of {size(progress.total)}" if progress.stage == "downloading" else percent(share)
    left = f"({progress.time_left})" if progress.time_left and share < 1 else ""
    return " ".join(filter(None, [progress.label, "━" * filled + "┄" * (bar_cells - filled), amount, left]))
