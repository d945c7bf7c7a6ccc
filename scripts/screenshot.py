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

# The screen's height, and bursts of keys.
PICTURES = {
    "screenshot": (32, ["auto coverage for young drivers"]),
    "why-words": (24, ["auto coverage", ["f3"], [*"cars", "enter"]]),
    "why-meaning": (24, ["library", ["f3"], [*"driving", "enter"]]),
    "overview": (32, []),
    "reader": (20, ["car insurance ", ["ctrl+d"]]),
}


async def take(library: Path, height: int, bursts: list) -> str:
    app = HybridApp(Launch(str(library)))
    async with app.run_test(size=(100, height)) as pilot:
        await pilot.pause(4)
        for keys in bursts:
            await pilot.press(*keys)
            await pilot.pause(3)
        # Without the web fonts, viewing the picture makes no request.
        return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HYBRID_HOME"] = home
        library = bundled("assets/library")
        Collection.open(library).update()
        for name, picture in PICTURES.items():
            (library.parent / f"{name}.svg").write_text(asyncio.run(take(library, *picture)), "utf-8")
