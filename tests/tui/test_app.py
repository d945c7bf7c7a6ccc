import json
import os
import re
import sys
import threading

import pytest
from textual import events

from hybrid import Collection
from hybrid.display.palette import DARK, LIGHT
from hybrid.indexing.intake import Intake
from tests.documents import samples
from tests.helpers import ids, indexed, write
from tests.tui.user import starting, using


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_typing_shows_both_sides_and_the_arithmetic(library, size):
    async with using(library.roots[0], size, adaptive=False, rrf_constant=60) as user:
        await user.press(*"auto coverage for young drivers")
        await user.sees("money/cars.md:5", "auto ≈ car", "coverage ≈ insurance", "1/(60+2) + 1/(60+1) = .0325")
        await user.sees("tf 1", "idf 2.82", "Полис ОСАГО", "◆", "◐", "3 matches", "32 files", "vectors 100%")
        for palette in (DARK, LIGHT):
            assert any(style.underline and style.color.name == palette.words for style in user.styles_of("Young"))
            assert any(style.italic and style.color.name == palette.meaning for style in user.styles_of("insurance"))
            await user.press("f7")
            await user.pilot.pause(0.3)


async def test_side_by_side_help_modes_and_escape(library):
    async with using(library.roots[0]) as user:
        await user.asks("auto coverage for young drivers")
        await user.sees("Полис ОСАГО")
        await user.press("f2")
        await user.sees("words · BM25", "meaning · cosine", "fused · RRF")
        await user.press("tab", "up", "up")
        await user.sees("home/printer-drivers.md:1")
        assert user.screen().count("Printer dri") >= 3

        await user.press("f1")
        await user.sees("find a command by name", "F3")
        await user.press("end")
        await user.sees("Ctrl+C", "prefix*", "vector is pending")
        await user.press("escape", "escape")
        await user.until(lambda: "fused · RRF" not in user.screen())
        assert user.app.selected.path == "home/printer-drivers.md"

        await user.press("f4")
        await user.until(lambda: len(user.app.results.hits) == 3)
        await user.press("f5")
        await user.sees("words · all words", "No document holds all")
        await user.press("escape")
        await user.sees("type to search", "Search by words")


async def test_completions_corrections_and_dead_ends(library, home):
    write(home, {"synonyms.txt": "premium, rent\nbad line"})
    async with using(library.roots[0], (140, 40)) as user:
        await user.press(*"young insu")
        await user.sees("young insurance", "→ insurance", "from insu…", "line 2")
        await user.press("right", *" premium")
        await user.sees("young insurance premium", "premium|rent")

        await user.asks("ljujdjh ")
        await user.sees("searched for договор instead of ljujdjh", "Договор аренды")
        await user.press("f9")
        await user.sees("as typed", "ljujdjh  matches nothing")

        await user.press("escape", *'"drivers young"')
        await user.sees('No document has the phrase "drivers young"', "F9 searches without it: drivers young")
        await user.press("f9")
        await user.sees("❯ drivers young", "the words stand close")
        assert "as typed" not in user.screen()

        await user.asks("asdkjh qwpoeiru zmxncb")
        await user.sees("the matches are weak")


async def test_a_pasted_page_keeps_all_its_lines(library):
    async with using(library.roots[0]) as user:
        user.app.post_message(events.Paste("first line\nsourdough starter"))
        await user.sees("first line sourdough starter", "Sourdough")


async def test_the_reranker_shows_its_moves(library):
    async with using(library.roots[0], (140, 40), reranker="english") as user:
        await user.asks("who pays more for auto coverage")
        await user.sees("Полис ОСАГО")
        await user.press("ctrl+r")
        await user.sees("↑", "↓", "rerank #1", "only English")
        await user.press("ctrl+r")
        await user.until(lambda: "↑" not in user.screen())


async def test_a_new_folder_is_searchable_while_it_embeds_and_hits_are_embedded_first(folder):
    write(folder, {f"{number:04}.txt": f"Note {number}. " + "Some more words. " * 40 for number in range(3000)})
    write(folder, {"zz.txt": "a zebra at the very end"})
    async with starting(folder) as user:
        await user.asks("zebra")
        await user.until(lambda: user.app.results.hits and user.app.results.hits[0].found_by == "both")
        assert (user.app.selected.path, user.app.counts.embedded < 0.9) == ("zz.txt", True)
        await user.sees(" left)")
        await user.press("f6")
        await user.sees("(paused)")


async def test_the_list_follows_the_folder_but_the_selection_stays(folder):
    write(folder, {"a.txt": "word word", "b.txt": "word and two", "c.txt": "word and four other things"})
    async with using(folder, embed=False) as user:
        await user.asks("word")
        await user.press("down")
        write(folder, {"best.txt": "word word word"})
        await user.sees("best.txt")
        assert (user.app.selected.path, user.app.selected.rank) == ("b.txt", 3)

        write(folder, {f"many{number}.txt": "word word word" for number in range(80)})
        await user.until(lambda: user.app.counts.files == 84)
        await user.sees("b.txt:1", "▌ –")

        (folder / "b.txt").unlink()
        await user.until(lambda: user.app.selected.path != "b.txt")
        await user.press("s")
        await user.until(lambda: user.app.selected.path == "best.txt")


async def test_hits_come_while_a_new_folder_is_read_and_the_rest_join_them(folder, monkeypatch):
    take, may_go_on = Intake.take, threading.Event()

    def take_slowly(intake, entry):
        may_go_on.wait(0.6 if entry.path == os.fsencode(folder / "a.txt") else 60)  # past the time for a first commit
        take(intake, entry)

    monkeypatch.setattr(Intake, "take", take_slowly)
    write(folder, {"a.txt": "word and more", "b.txt": "word word"})
    async with starting(folder, embed=False) as user:
        await user.asks("word")
        await user.press("down")
        assert [hit.path for hit in user.app.results.hits] == ["a.txt"]
        may_go_on.set()
        await user.sees("b.txt")
        assert (user.app.selected.path, user.app.selected.rank) == ("a.txt", 2)


async def test_tab_opens_a_document_into_its_passages(folder):
    chapters = "".join(f"# Chapter {number}\n\nThe ball went on, and nobody went home.\n\n" for number in range(1, 6))
    write(folder, {"a.txt": "ball ball ball", "novel.md": f"# Novel\n\n{'An opening line. ' * 3}\n\n{chapters}"})
    async with using(folder, embed=False) as user:
        await user.asks("ball")
        await user.press("down", "tab")
        await user.sees("novel.md ❯", "Chapter 5")
        await user.press("down", "down")
        await user.sees("novel.md:13")
        await user.press("escape")
        await user.sees("a.txt")
        assert user.app.selected.path == "novel.md"


async def test_wrapped_prose_is_joined_and_a_list_is_not(folder):
    wrapped = f"{'a long line ' * 7}goes\non here.\n\n{'another line ' * 7}ends\nMilk\nbread"
    async with using(write(folder, {"a.txt": wrapped}), (80, 40), embed=False) as user:
        await user.asks("milk")
        await user.until(lambda: re.search(r"goes on here\.\s+another line[^M]*ends *\n Milk *\n bread", user.screen()))


async def test_brackets_and_escape_codes_are_shown_as_text(folder):
    write(folder, {"[b]\x1b[2J.md": "# [/]Title[\n\nword [red]\x1b[31m [@click=quit]x\n"})
    async with using(folder, embed=False) as user:
        await user.sees("1 file")
        user.app.post_message(events.Paste("word [/i] \x1b[5m"))
        await user.sees("[b]␛[2J.md:1", "[/]Title[", "word [red]␛[31m [@click=quit]x", "word [/i] ␛[5m")
        assert "\x1b" not in user.screen()


async def test_enter_opens_the_editor_at_the_match(folder, tmp_path, monkeypatch):
    name, log = "-it's $(a) file.txt", tmp_path / "log"
    write(folder, {name: "one\ntwo\nthe word\n"})
    script = write(tmp_path, {"my editor.py": f"import json, sys; json.dump(sys.argv[1:], open({str(log)!r}, 'w'))"})
    async with using(folder, embed=False) as user:
        await user.asks("word")
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("enter")
        await user.until(lambda: any("set $EDITOR" in each.message for each in user.app._notifications))
        monkeypatch.setenv("EDITOR", f"'{sys.executable}' '{script}/my editor.py'")
        await user.press("enter")
        await user.until(log.exists)
    assert json.loads(log.read_text()) == ["+3", str(folder / name)]


async def test_without_a_model_one_line_says_why(folder, tmp_path, monkeypatch, empty_cache):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    write(folder, {"a.txt": "young drivers"})
    async with using(folder) as user:
        await user.asks("driver")
        await user.sees("Words only: the model", "a.txt:1")


async def test_the_app_shares_its_folder_with_another_follower(folder):
    indexed(folder, {"a.txt": "word"})
    async with using(folder, embed=False) as first:
        with Collection.open(folder) as other:
            other.follow(lambda _: None, embed=False)
            await first.asks("word")
            write(folder, {"b.txt": "word"})
            await first.sees("b.txt")
            assert len(ids(other, "word")) == 2


async def test_a_folder_that_cannot_be_opened_ends_the_app_with_the_reason(tmp_path):
    async with starting(tmp_path / "missing") as user:
        await user.until(lambda: user.app.return_value)
    assert "cannot read" in user.app.return_value


async def test_a_burst_of_keys_keeps_its_order(folder, tmp_path, monkeypatch):
    write(folder, {"a.txt": "river river", "b.txt": "a river stone"})
    copy = f'import shutil, sys; shutil.copy(sys.argv[2], "{tmp_path}")'
    monkeypatch.setenv("EDITOR", f"'{sys.executable}' -c '{copy}'")
    async with using(folder, embed=False) as user:

        def burst(*keys):
            for key in keys:
                user.app.post_message(events.Key("space" if key == " " else key, key if len(key) == 1 else None))

        await user.sees("2 files")
        burst(*"abc", "ctrl+u", *"rivex", "backspace", *"r stone", "enter")
        await user.until((tmp_path / "b.txt").exists)
        assert user.app.results.query == "river stone"
        burst("down", "tab")
        await user.sees("a.txt ❯")


async def test_a_skipped_file_is_found_by_name_and_says_why(folder):
    write(folder, {"budget.pdf": "%PDF-1.4 and nothing more", "a.txt": "word"})
    async with using(folder, embed=False) as user:
        await user.asks("budget")
        await user.sees("Found by its name. Not read: damaged", "1 skipped (F8)")
        await user.press("f8")
        await user.sees("Skipped files", "  budget.pdf")


@pytest.mark.skipif(sys.platform != "linux", reason="asks xdg-mime")
async def test_enter_opens_a_pdf_at_its_page(folder, tmp_path, monkeypatch):
    log = tmp_path / "log"
    scripts = {"xdg-open": "", "xdg-mime": "echo org.kde.okular.desktop", "okular": f'echo "$@" > {log}'}
    for script in write(tmp_path / "bin", {name: f"#!/bin/sh\n{body}" for name, body in scripts.items()}).iterdir():
        script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("DISPLAY", ":0")
    write(folder, {"a.pdf": samples.pdf("first", "the needle")})
    async with using(folder, embed=False) as user:
        await user.asks("needle")
        await user.sees("a.pdf, page 2")
        await user.press("enter")
        await user.until(lambda: log.exists() and log.read_text())
    assert log.read_text() == f"-p 2 {folder / 'a.pdf'}\n"


async def test_the_list_grows_as_the_selection_nears_its_end(folder):
    write(folder, {f"{number:02}.txt": "word " * (100 - number) for number in range(70)})
    async with using(folder, embed=False) as user:
        await user.asks("word")
        for _ in range(69):
            await user.until(lambda: user.app.selected is not user.app.view.active.hits[-1])
            await user.press("down")
        await user.sees("▌70")
