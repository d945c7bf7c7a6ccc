import pytest
from textual import events

from tests.exploring.test_exploring import NOVEL
from tests.helpers import write
from tests.tui.user import using


async def answered(user, query):
    await user.until(lambda: user.app.results and user.app.results.query == query)


async def test_the_overview_narrows_and_the_way_is_retraced(library):
    async with using(library.roots[0], (100, 50)) as user:
        await user.sees("Folders", "Topics", "Types", "Recent files")
        first = library.overview().folders[0]
        await user.press("enter")
        await answered(user, f"{first.filter} ")
        await user.press("down", "ctrl+у")
        await user.until(lambda: user.app.results.query.startswith("like:") and user.app.results.hits)
        like = user.app.typed
        await user.press("alt+left")
        await answered(user, f"{first.filter} ")
        assert like == f"like:{user.app.selected.path} "
        await user.press("alt+right")
        await answered(user, like)
        await user.press("escape", "escape")
        await user.sees("Recent files")


async def test_marks_facets_history_and_the_palette(folder):
    write(folder, {"a/1.md": "word apples", "a/2.txt": "word pears", "[b]/3.md": "word apples pears too"})
    async with using(folder, embed=False) as user:
        await user.asks("word")
        await user.press("ctrl+x", "down", "ctrl+x", "ctrl+e")
        await answered(user, "like:a/1.md like:a/2.txt ")
        assert user.app.selected.path == "[b]/3.md"
        await user.press("alt+h", *"wor", "enter")
        await answered(user, "word ")
        await user.press("ctrl+b")
        await user.sees("3 documents", "[b]/")
        await user.press(*"txt", "enter")
        await answered(user, "word ext:txt ")
        await user.press("ctrl+k", *"copy path", "enter")
        await user.until(lambda: user.app.clipboard == str(folder / "a/2.txt"))
        await user.press("alt+м")
        assert user.app.clipboard == "word pears"
        await user.press("ctrl+г", "alt+w", "a")
        await user.sees("apples")
        await user.press("enter")
        await answered(user, "apples ")


async def test_the_reader_jumps_from_match_to_match(folder):
    async with using(write(folder, {"novel.md": NOVEL}), embed=False) as user:
        await user.asks("zebra")
        await user.press("ctrl+d")
        await user.sees("Chapter 3", "Chapter 4", "1/4")
        await user.press("tab")
        await user.sees("Day 10 went", "2/4")
        await user.press("left", "left")
        await user.sees("Day 24 went", "4/4")
        await user.press("end")
        await user.sees("Day 29 went", "100%")
        await user.press("home")
        await user.sees("Day 0 went")
        await user.press("end")
        await user.sees("100%")
        await user.press("f1")
        await user.sees("Keys of the reader", "the next match")
        await user.press("escape", "ctrl+k", *"start", "enter")
        await user.sees("Day 0 went")
        await user.press("tab", "ctrl+e")
        await answered(user, "like:novel.md@4 ")


async def test_the_reader_says_that_its_file_has_gone(folder, monkeypatch):
    monkeypatch.setenv("EDITOR", "touch")
    async with using(write(folder, {"a.txt": "word"}), embed=False) as user:
        await user.asks("word")
        await user.press("ctrl+d")
        await user.sees("1/1")
        (folder / "a.txt").unlink()
        await user.press("enter")
        await user.until(lambda: any("moved or deleted" in each.message for each in user.app._notifications))


async def test_more_like_a_passage_looks_in_its_document_first_and_the_way_leads_back(folder):
    parts = ["word ball waltz", "word duel pistols", "word hunting wolves", "the duel and its pistols"]
    novel = "".join(f"# Part {number}\n\n{'And so it went on. ' * 4}{text}\n\n" for number, text in enumerate(parts, 1))
    async with using(write(folder, {"novel.md": novel, "other.txt": "pistols"}), embed=False) as user:
        await user.asks("word")
        await user.press("tab")
        await user.sees("novel.md ❯", "Part 3")
        await user.press("down", "ctrl+e")
        await answered(user, "like:novel.md@2 ")
        assert user.app.selected.text.endswith(parts[3])
        assert not any(hit.text.endswith(parts[1]) for hit in user.app.results.hits)
        await user.press("escape")
        await user.until(lambda: user.app.selected.path == "other.txt")
        await user.press("escape")
        await answered(user, "word")
        await user.sees("novel.md ❯")
        assert user.app.selected.text.endswith(parts[1])


async def test_picking_ends_with_the_file(folder):
    async with using(write(folder, {"a.txt": "word"}), embed=False, pick=True) as user:
        await user.asks("word")
        await user.press("enter")
        await user.until(lambda: user.app.picked)
    assert user.app.picked == folder / "a.txt"


async def test_no_color_leaves_only_greys(folder, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(write(folder, {"a.txt": "word"}), embed=False) as user:
        await user.asks("word")
        await user.sees("a.txt:1")
        colours = {each.style.color for strip in user.strips() for each in strip if each.style and each.style.color}
        assert all(each.is_default or len(set(each.get_truecolor())) == 1 for each in colours)


async def test_a_key_that_overtakes_the_search_acts_on_its_hit(folder):
    async with using(write(folder, {"a.txt": "apples", "b.txt": "pears"}), embed=False) as user:
        await user.asks("apples")
        for key in ("ctrl+u", *"pears", "alt+c"):
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await user.until(lambda: user.app.clipboard)
        assert user.app.clipboard == str(folder / "b.txt")


@pytest.mark.parametrize(
    ("above", "below", "filters"),
    [
        ("a", "x", ["path:./a/", "path:./a/x/"]),
        ("a", "x x", ["path:./a/", 'path:"./a/x x/"']),
        ("a a", 'x"', ['path:"./a a/"', 'path:«./a a/x"/»']),
    ],
)
async def test_a_deeper_folder_replaces_its_parent_in_the_query(folder, above, below, filters):
    names = f"{above}/{below}/1.md", f"{above}/{below}/2.md", f"{above}/y/3.md", "b/4.md"
    async with using(write(folder, {name: f"word {name}" for name in names}), embed=False) as user:
        await user.asks("word")
        for query in (f"word {each} " for each in filters):
            await user.press("ctrl+b")
            await user.sees("Folders")
            await user.press("enter")
            await answered(user, query)


async def test_a_query_that_settles_while_the_app_quits_is_let_go(folder):
    async with using(write(folder, {"a.txt": "word"}), embed=False) as user:
        await user.asks("word")
    user.app._log_query()
    assert user.app._exception is None
