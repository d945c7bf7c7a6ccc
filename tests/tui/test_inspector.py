"""The inspector, in the real app."""

from hybrid import Settings
from hybrid.saved_settings import saved_settings
from tests.helpers import write
from tests.tui.user import using


async def test_why_not_this_file_then_a_fix_and_its_undoing(library):
    async with using(library.roots[0], (120, 40)) as user:
        await user.asks("auto coverage -premium ")
        await user.press("f3")
        await user.sees("Why not this file?")
        await user.press(*"mcars")
        await user.sees("▌money/cars.md")
        await user.press("enter")
        await user.sees("-premium excludes it", "without -premium: not listed → #", "cosine .")
        await user.press("enter")
        await user.until(lambda: user.app.results.query == "auto coverage ")
        await user.press("ctrl+z")
        await user.until(lambda: user.app.results.query == "auto coverage -premium ")


async def test_saving_a_synonym_shows_what_it_changes_and_can_be_undone(library, home):
    async with using(library.roots[0], (120, 40)) as user:
        await user.asks("coverage ")
        await user.until(lambda: library.known_queries() == ["coverage"])
        await user.asks("auto coverage ")
        await user.press("f3")
        await user.sees("Why not this file?")
        await user.press(*"cars.md", "enter")
        await user.sees("synonym: coverage also finds insurance")
        while "▌synonym: coverage" not in user.screen():
            await user.press("down")
        await user.press("enter")
        await user.sees("it changes: 2 of 2")
        assert not (home / "synonyms.txt").exists()
        await user.press("enter")
        await user.sees("coverage|insurance")
        assert (home / "synonyms.txt").read_text() == "coverage => coverage, insurance\n"
        await user.press("ctrl+z")
        await user.until(lambda: "coverage|insurance" not in user.screen())
        assert (home / "synonyms.txt").read_text() == ""


async def test_the_picker_takes_an_unindexed_file_and_its_name_is_no_markup(folder):
    write(folder, {"[b]old.txt": "word", ".hidden.txt": "word"})
    async with using(folder, embed=False) as user:
        await user.asks("word")
        await user.press("f3")
        await user.sees("▌[b]old.txt")
        await user.press("enter")
        await user.sees("[b]old.txt for “word”", "not embedded yet")
        await user.press("escape", "f3")
        await user.sees("Why not this file?")
        await user.press(*".hidden.txt", "enter")
        await user.sees("it is hidden")


async def test_disagreements_have_true_ranks_and_causes(library):
    async with using(library.roots[0], (120, 40), depth=3) as user:
        await user.asks("young drivers and water ")
        await user.until(lambda: any(hit.dense and not hit.dense.returned for hit in user.app.results.hits))
        await user.press("f2")
        await user.sees("/10 shared")
        await user.press("ctrl+o")
        await user.sees("found by words alone", "closer")
        await user.press("ctrl+o")
        await user.sees("found by meaning alone", "none of the query's words", "missed by words")
        await user.press("ctrl+o")
        await user.sees("◆ both")


async def test_strips_shading_and_the_trace(library):
    async with using(library.roots[0], (120, 40)) as user:
        await user.asks("automobile drivers ")
        await user.sees("matches nothing", "closest in meaning: ", "█", "df 3 idf 2.48")
        await user.press("ctrl+g")
        await user.sees("shaded cosine .")
        await user.press("ctrl+l")
        await user.sees("automobile none")
        await user.press("ctrl+t")
        await user.sees("drivers → driver", "blocks skipped", "two pointers", "batches")


async def test_strips_follow_the_size_until_the_user_chooses(folder):
    async with using(write(folder, {"a.txt": "word wordy"}), (120, 40), embed=False) as user:
        await user.asks("word")
        await user.sees("word…  █", "also wordy")
        await user.pilot.resize_terminal(80, 24)
        await user.until(lambda: "█" not in user.screen())
        await user.press("ctrl+l")
        await user.pilot.resize_terminal(90, 24)
        await user.sees("word…  █")


async def test_knobs_move_the_hits_and_are_saved(folder):
    write(folder, {"long.txt": "word word word " + "other " * 60, "short.txt": "word", "third.txt": "none"})
    async with using(folder, embed=False) as user:
        await user.asks("word ")
        assert user.app.selected.path == "short.txt"
        await user.press("f12")
        await user.sees("RRF constant", "short", "long", "as its tf grows")
        await user.press("down", *["left"] * 6)
        await user.sees("‹ 0 ›", "↑1  long.txt", "↓1  short.txt")
        await user.press("s")
        assert saved_settings() == Settings(b=0)
        await user.press("r")
        await user.sees("‹ 0.75 ›", "=   short.txt")


async def test_saving_knobs_keeps_what_was_edited_by_hand_meanwhile(folder, home):
    async with using(write(folder, {"a.txt": "word"}), embed=False) as user:
        write(home, {"settings.toml": "k1 = 1.7 # mine\nall_words = true\n"})
        await user.press("f12", "down", "right", "s")
        assert saved_settings() == Settings(k1=1.7, all_words=True, b=0.9)
        await user.press("left", "s")
        assert saved_settings() == Settings(k1=1.7, all_words=True)


async def test_a_grade_follows_its_renamed_file(folder):
    async with using(write(folder, {"old.txt": "word"}), embed=False) as user:
        await user.asks("word")
        await user.press("ctrl+y")
        await user.sees("★★★ old.txt")
        (folder / "old.txt").rename(folder / "new.txt")
        await user.sees("★★★ new.txt")


async def test_grades_the_winner_and_the_miss_report(library, monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.delenv("VISUAL", raising=False)
    async with using(library.roots[0], (120, 40)) as user:
        await user.asks("sourdough starte")
        await user.press("ctrl+y", "ctrl+y")
        await user.sees("★★ Sourdough")
        await user.press("enter", "ctrl+s", *"outage", "enter")
        await user.until(lambda: len(library.judgments()) == 2)
        judged = [(each.id, each.grade, each.should_win) for each in library.judgments()]
        assert judged == [("kitchen/sourdough.md", 2, False), ("work/outage.md", 3, True)]
        assert library.judgments()[0].query == "sourdough starter"
        assert library.log_report().opens_by_position == {1: 1}

        await user.press("escape", "ctrl+f")
        await user.sees("1 by both", "missed by words, no common word: 1")
        await user.press("enter")
        await user.sees("work/outage.md for “sourdough starter", "none of the query's words")
