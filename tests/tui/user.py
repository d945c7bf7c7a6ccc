"""Drives the real app, on real folders, with the real model."""

import asyncio
import contextlib
import time

from textual import events

from hybrid import Settings
from hybrid.tui.app import HybridApp
from hybrid.tui.engine import Launch


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    def strips(self):
        return self.app.screen._compositor.render_strips()

    def screen(self):
        return "\n".join(strip.text for strip in self.strips())

    def styles_of(self, text):
        return [segment.style for strip in self.strips() for segment in strip if segment.text == text]

    async def until(self, condition):
        deadline = time.monotonic() + 120  # only against a hang: embedding gives way to everything else
        while not condition():
            assert time.monotonic() < deadline, self.screen()
            await asyncio.sleep(0.03)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen() for text in texts))

    async def asks(self, query):
        self.app.query_one("Input").clear()
        self.app.post_message(events.Paste(query))
        await self.until(lambda: self.app.results and self.app.results.query == query and self.app.results.hits)


@contextlib.asynccontextmanager
async def starting(folder, size=(80, 24), embed=True, pick=False, **settings):
    settings.setdefault("collapse", False)
    async with HybridApp(Launch(str(folder), embed=embed, pick=pick), Settings(**settings)).run_test(
        size=size
    ) as pilot:
        yield User(pilot)


@contextlib.asynccontextmanager
async def using(folder, *arguments, **options):
    """Once every file is indexed. On a slow machine the first hits come from a part of the folder."""
    files = sum(path.is_file() and not path.name.startswith(".") for path in folder.rglob("*"))
    async with starting(folder, *arguments, **options) as user:
        await user.until(lambda: (counts := user.app.counts) and counts.files + counts.skipped >= files)
        yield user
