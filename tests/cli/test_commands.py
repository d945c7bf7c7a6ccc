import io
import json
import subprocess

import pytest

from hybrid.cli.main import main
from tests.helpers import FOUR_RECORDS, command, records, run_hybrid, write


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


def test_index_search_status_check_forget(cli, folder, monkeypatch):
    monkeypatch.chdir(write(folder, {"records.jsonl": records(FOUR_RECORDS), "scan.png": "picture"}))
    assert cli("index")[:2] == (0, "1 file · 4 passages · vectors 100% · 1 skipped (see `hybrid status`)\n")

    status, out, err = cli("search", "car automobile insurance", "--mode", "lexical", "--json", "-k", 2)
    assert (status, err) == (0, "")
    assert [(hit["id"], round(hit["score"], 3), hit["dense"]) for hit in json.loads(out)["hits"]] == [
        ("d2", 1.929, None),
        ("d1", 1.409, None),
    ]
    assert cli("search", "auto", "coverage", "--mode", "lexical") == (1, "", "")
    assert cli("search", "rental", "-k", 1)[1] == "records.jsonl:3:car rental at airport with pickup\n"
    explained = cli("search", "auto drivers", "--explain", "--rrf-constant", 7, "--no-adaptive")[1]
    assert all(part in explained for part in ("tf 1", "df 2", "idf 0.69", "auto ≈ car", "1/(7+1)"))

    report = json.loads(cli("status", "--json")[1])
    assert report.items() >= {"files": 1, "passages": 4, "embedded": 1, "segments": 1, "pending_files": 0}.items()
    assert report["skipped"] == [{"path": "scan.png", "reason": ".png files are not supported"}]
    assert "scan.png: .png files are not supported" in cli("status")[1]

    assert cli("check")[:2] == (0, "no damage found\n")
    (segment,) = (folder / report["index"]).glob("*.segment")
    segment.unlink()
    assert cli("check")[0] == 1
    assert str(segment) in cli("check", "--repair")[1]
    assert cli("check")[0] == 0

    assert cli("forget")[0] == 0
    assert cli("status")[0] == 2
    assert (folder / "records.jsonl").exists()


def test_search_builds_a_missing_index_and_catches_up(cli, folder):
    write(folder, {"a.txt": "car insurance"})
    assert json.loads(cli("search", "auto", "--in", folder, "--json")[1])["hits"][0]["dense"]["rank"] == 1
    write(folder, {"b.txt": "a bicycle"})
    assert cli("search", "bicycle", "--in", folder, "--mode", "lexical", "--no-refresh")[0] == 1
    assert cli("search", "bicycle", "--in", folder, "--mode", "lexical")[0] == 0
    assert "50% of the passages are embedded" in cli("search", "bicycle", "--in", folder, "--no-refresh")[2]


def test_forgetting_a_named_collection_asks_first(cli, folder, monkeypatch):
    cli("index", folder, "--name", "mine", "--no-embed")
    assert "--yes" in cli("forget", "mine")[2]
    for answer, status in (("\n", 1), ("y\n", 0)):
        terminal = io.StringIO(answer)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)
        assert "mine" in cli("status", "--in", "mine")[1]
        assert cli("forget", "mine")[0] == status
    assert cli("status", "--in", "mine")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "x"], "no indexed folder"),
        (["search", "x", "--in", "missing"], "cannot read"),
        (["search", " ", "--in", "."], "empty"),
        (["search", "x", "--in", ".", "-k", "0"], "at least 1"),
        (["search", "x", "--b", "2"], "from 0 to 1"),
        (["search", "x", "--mode", "fuzzy"], "--help"),
        (["index", "a", "b"], "--name"),
        (["eval", "."], "corpus.jsonl"),
        (["."], "needs a terminal"),
    ],
)
def test_an_error_is_one_line_and_status_2(cli, folder, monkeypatch, arguments, cause):
    monkeypatch.chdir(folder)
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("options", [[], ["--explain"], ["--json"]])
def test_users_text_stays_text(cli, folder, options):
    write(folder, {"[red]\x1b[2J.md": "# [bold]T\x9b\n\nword \x1b]0;title\x07 [/] [link=x]y"})
    out = cli("search", "word \x1b[1m", "--in", folder, "--mode", "lexical", *options)[1]
    assert "[red]" in out
    assert "[/] [link=x]y" in out
    assert not set(out) & set("\x1b\x07\x9b")


def test_a_snippet_keeps_operators_and_leaves_out_rules(cli, folder):
    write(folder, {"a.txt": "mask\n========\ntotal += a | b - n * 2 === c"})
    assert cli("search", "mask", "--mode", "lexical", "--in", folder)[1].endswith(
        ":mask total += a | b - n * 2 === c\n"
    )


def test_a_closed_pipe_is_quiet(folder):
    write(folder, {"a.txt": "word"})
    arguments = command("search", "word", "--in", folder, "--mode", "lexical")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_console_without_cyrillic(folder):
    write(folder, {"a.txt": "word слово"})
    result = run_hybrid("search", "word", "--in", folder, "--mode", "lexical", PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stdout.rpartition(":")[2]) == (0, "word ?????\n")


def test_analyze_shows_each_step(cli):
    analysis = json.loads(cli("analyze", "The Ёжики", "--json")[1])
    assert [(each["word"], each["form"], each["stem"], each["is_stop_word"]) for each in analysis["words"]] == [
        ("The", "the", "the", True),
        ("Ёжики", "ежики", "ежик", False),
    ]
    assert analysis["terms"] == ["ежик"]
    assert cli("analyze", "Ёжики [b]")[1].splitlines()[1].split() == ["0-5", "Ёжики", "ежики", "ru", "ежик"]


def test_the_query_language_on_the_command_line(cli, folder, monkeypatch):
    files = {"a.txt": "push with --force", "b.txt": "push the kitchen door", "c.txt": "push hello"}
    monkeypatch.chdir(write(folder, files))
    cli("index")
    assert cli("search", "push", "-kitchen", "-hello", "-k5")[:2] == (0, "a.txt:1:push with --force\n")
    assert cli("search", "--force", "--mode", "lexical")[:2] == (0, "a.txt:1:push with --force\n")
    assert cli("search", "push", "--mdoe", "lexical")[0] == 2
    assert "searched for kitchen instead of kitchn; --no-typos" in cli("search", "kitchn")[2]
    assert cli("search", "kitchn", "--no-typos", "--mode", "lexical") == (1, "", "")
    assert "the matches are weak" in cli("search", "asdkjh qwpoeiru zmxncb")[2]
    status, _, err = cli("search", "push door ext:pdf")
    assert (status, err) == (
        1,
        "hybrid: no document passes the filter ext:pdf; without it: hybrid search 'push door'\n",
    )
    hits = json.loads(cli("search", "door", "--rerank", "--reranker", "english", "--json", "-k", 1)[1])["hits"]
    assert [(hit["id"], hit["reranked"]["previous_rank"]) for hit in hits] == [("b.txt", 1)]


def test_why_and_its_fixes_on_the_command_line(cli, library):
    where = "--in", library.roots[0]
    why = json.loads(cli("why", "pay the yearly fee", "emergency-fund.md", "-k", 2, "--depth", 8, "--json", *where)[1])
    assert (why["lexical"]["cause"], why["fused"]["cause"]) == ("missing_words", "outvoted")
    assert why["fixes"]
    assert why["adjustments"]
    for fix in why["fixes"] + why["adjustments"]:
        out = cli("search", fix["query"], "--depth", 8, *fix["options"], "-k", 100, "--json", *where)[1]
        assert json.loads(out)["hits"][fix["rank"] - 1]["id"] == "money/emergency-fund.md"
    status, out, _ = cli("why", "auto", "coverage", "-premium", "cars.md", "--shade", *where)
    assert (status, "-premium excludes it" in out, "hybrid search 'auto coverage'" in out, "cosine" in out) == (
        0,
        True,
        True,
        True,
    )
    assert cli("why", "auto", "nope.md", *where)[0] == cli("why", "cars.md", *where)[0] == 2
    assert "blocks skipped" in cli("search", "young drivers", "--trace", *where)[1]


def test_saved_settings_are_the_defaults(cli, library, home):
    write(home, {"settings.toml": "k1 = 2\nall_words = true"})
    settings = json.loads(cli("search", "car", "--b", 0, "--no-all-words", "--json", "--in", library.roots[0])[1])[
        "settings"
    ]
    assert (settings["k1"], settings["b"], settings["all_words"]) == (2, 0, False)


def test_judge_eval_tune_and_log(cli, folder, home, monkeypatch):
    texts = {
        f"{kind}{n}": f"w{n} " * count + "pad " * pad
        for n in range(12)
        for kind, count, pad in (("long", 3, 40), ("short", 1, 0))
    }
    monkeypatch.chdir(
        write(folder, {"r.jsonl": records(texts), ".qrels": "".join(f"q=w{n} 0 long{n} 1\n" for n in range(12))})
    )
    cli("index", "--no-embed")
    assert cli("eval")[0] == cli("judge", "w1")[0] == 2
    assert cli("judge", "w1", "short1", "--grade", 0)[1] == "0  w1: r.jsonl#short1\n"
    assert "imported 12" in cli("judge", "--import", ".qrels")[2]
    out = cli("eval", "--misses", "-k", 1)[1]
    assert all(part in out for part in ("recall@1000", "latency p95", "hybrid − lexical", "outweighed by length: 12"))
    assert "not saved" in cli("tune", "--dry-run")[1]
    assert not (home / "settings.toml").exists()
    assert "b 0.75 → 0.3" in cli("tune")[1]
    assert json.loads(cli("eval", "--json")[1])["hybrid"]["ndcg@10"] == 1

    cli("search", "w1", "--mode", "lexical")
    cli("log", "--off")
    cli("search", "w2", "--mode", "lexical")
    assert cli("log")[1].startswith("1 in ")
    assert json.loads(cli("log", "--clear", "--json")[1])["queries"] == 0


def test_similar_and_bare_paths(cli, folder, monkeypatch):
    monkeypatch.chdir(write(folder, {"a.txt": "apples pears", "-b c.txt": "apples", "d\ne.txt": "apples"}))
    assert cli("index", "--no-embed")[0] == 0
    assert cli("similar", "a.txt", "--mode", "lexical", "-0")[:2] == (0, "./-b c.txt\0d\ne.txt\0")
    assert cli("search", "apples", "-0", "--mode", "lexical")[1].count("\0") == 3
    assert cli("search", "pears", "--files", "--mode", "lexical")[1] == "a.txt\n"
    status, _, err = cli("similar", "none.txt", "--mode", "lexical")
    assert (status, "no file or record 'none.txt'" in err) == (2, True)


def test_a_collection_has_settings_of_its_own(cli, folder, home, tmp_path):
    text = f"k1 = 2\nb = 0.5\n\n[collections.'{tmp_path}']\nb = 0.1\n\n[collections.work]\nb = 0.2\n"
    write(home, {"settings.toml": text})
    cli("index", "--no-embed", "--name", "work", write(folder, {"a.txt": "word"}))
    for place, b in ((folder, 0.1), ("work", 0.2)):
        found = json.loads(cli("search", "word", "--mode", "lexical", "--json", "--in", place)[1])["settings"]
        assert (found["k1"], found["b"]) == (2, b)
    write(home, {"settings.toml": f"{text}\n[collections.other]\n# mine\nb = 7\n"})
    assert "settings.toml: line 12: b is 7" in cli("search", "word", "--in", folder)[2]


def test_version_and_completion():
    assert run_hybrid("--version").stdout.startswith("hybrid 0.")
    script = run_hybrid("completion", "bash").stdout
    asked = 'COMP_WORDS=(hybrid search --mode le); COMP_CWORD=3; _shtab_hybrid; echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash", "-c", f"{script}\n{asked}"], capture_output=True, text=True).stdout == "lexical\n"
    assert "-o default" in subprocess.check_output(["bash", "-c", f"{script}\ncomplete -p hybrid"], text=True)
