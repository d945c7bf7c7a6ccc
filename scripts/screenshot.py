"""Takes the screenshots in assets/ from the real app: python scripts/screenshot.py"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from hybrid import Collection
from hybrid.locations import bundled
from hybrid.tui.app import HybridApp
from hybrid.tui.engine import Launch

# The query, and the file to inspect.
PICTURES = {
    "screenshot": ("auto coverage for young drivers", ""),
    "why-words": ("auto coverage", "cars"),
    "why-meaning": ("library", "driving"),
}


async def take(library: Path, query: str, file: str) -> str:
    app = HybridApp(Launch(str(library)))
    async with app.run_test(size=(100, 24 if file else 32)) as pilot:
        await pilot.pause(4)
        await pilot.press(*query)
        await pilot.pause(2)
        if file:
            await pilot.press("f3")
            await pilot.pause(1)
            await pilot.press(*file, "enter")
            await pilot.pause(3)
        # Without the web fonts, viewing the picture makes no request.
        return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HYBRID_HOME"] = home
        library = bundled("assets/library")
        Collection.open(library).update()
        for name, (query, file) in PICTURES.items():
            (library.parent / f"{name}.svg").write_text(asyncio.run(take(library, query, file)), "utf-8")
