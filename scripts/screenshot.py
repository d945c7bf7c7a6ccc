"""Takes the README's screenshot from the real app: python scripts/screenshot.py"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from hybrid import Collection
from hybrid.locations import bundled
from hybrid.tui.app import HybridApp
from hybrid.tui.engine import Launch


async def take(target: Path) -> None:
    library = bundled("assets/library")
    Collection.open(library).update()
    app = HybridApp(Launch(str(library)))
    async with app.run_test(size=(100, 28)) as pilot:
        await pilot.pause(4)
        await pilot.press(*"auto coverage for young drivers")
        await pilot.pause(2)
        # Without the web fonts, viewing the picture makes no request.
        picture = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
        target.write_text(picture, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HYBRID_HOME"] = home
        asyncio.run(take(bundled("assets/library").parent / "screenshot.svg"))
