"""The commands and their options."""

import argparse
import re
from typing import NoReturn

from hybrid.cli.ranking_options import add_settings, unspaced
from hybrid.errors import HybridError
from hybrid.saved_settings import THEMES
from hybrid.settings import MODES

_EXAMPLES = """examples:
  hybrid ~/notes                            search as you type; the same as `hybrid ui ~/notes`
  hybrid --sample                           try it on the sample library
  hybrid index ~/notes                      index words and meaning, then return
  hybrid search "tax refund" --in ~/notes   print the best documents
  hybrid why "tax refund" letter.pdf        say why that file is not among them
  hybrid similar letter.pdf                 documents like that one
  vim "$(hybrid --pick)"                    choose a file in the UI
  hybrid search "ext:pdf tax" -0 | xargs -0 ls -l

exit status: 0 done or found, 1 nothing found (for check: damage found), 2 an error"""

_MODEL_HELP = "a preset (default, fast, english), a sentence-transformers name, or a folder"
_QUERY_HELP = (
    """words, and '"a phrase" +must -not AND OR NOT (…) prefix* word~ title: path: ext: after: before: like:'"""
)
_EXCLUDED_WORD = re.compile(r"-(?!-|h$|0$|k=?-?\d*$).+", re.DOTALL)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HybridError(f"{message}; see `{self.prog} --help`")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version  # slow to import

        print(f"hybrid {version('hybrid')}")
        parser.exit()


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """And each command's own."""
    parser = _Parser(
        prog="hybrid",
        description="Search your documents by words and by meaning.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(
        name: str, summary: str, *, reads_index: bool = False, reports: bool = False
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if reads_index:
            added.add_argument(
                "--in",
                dest="target",
                metavar="PATH",
                help="a folder or a collection (default: the nearest indexed folder)",
            )
        if reports:
            added.add_argument("--json", action="store_true", help="print one JSON document")
        return added

    ui = command("ui", "search a folder as you type (the default command)")
    ui.add_argument("path", nargs="?", default=".", metavar="PATH", help="a folder or a collection (default: here)")
    ui.add_argument("--sample", action="store_true", help="open the sample library")
    ui.add_argument("--no-embed", action="store_true", help="leave the model alone, and search by words")
    ui.add_argument("--model", metavar="NAME", help=_MODEL_HELP)
    ui.add_argument("--theme", choices=THEMES)
    ui.add_argument("--pick", action="store_true", help="Enter prints the chosen path and quits")
    add_settings(ui)

    index = command("index", "index a folder; returns when both sides are complete", reports=True)
    index.add_argument("paths", nargs="*", metavar="PATH", help="a folder (default: here) or a collection")
    index.add_argument("--name", help="add the folders to the collection of this name")
    index.add_argument("--no-embed", action="store_true", help="index the words only")
    index.add_argument("--model", metavar="NAME", help=_MODEL_HELP)
    index.add_argument("--watch", action="store_true", help="keep following the folder until Ctrl-C")
    index.add_argument("--compact", action="store_true", help="leave nothing of deleted files in the index")

    search = command("search", "print the best documents for a query", reads_index=True, reports=True)
    search.add_argument("query", nargs="*", metavar="QUERY", help=_QUERY_HELP)
    similar = command("similar", "print documents like some files", reads_index=True, reports=True)
    similar.add_argument(
        "files", nargs="+", metavar="FILE", help="a path or a record's id; FILE@3 is its third passage"
    )
    for each in (search, similar):
        each.add_argument("--mode", choices=MODES, default="hybrid")
        each.add_argument("-k", type=int, default=10, metavar="N", help="how many documents (default: 10)")
        each.add_argument(
            "--files", dest="only_paths", action="store_true", help="print only the paths, copies included"
        )
        each.add_argument("-0", dest="null", action="store_true", help="the same, each ended by a NUL, for xargs -0")
        each.add_argument(
            "--explain", action="store_true", help="break the scores down, with word pairs and true ranks"
        )
        each.add_argument("--rerank", action="store_true", help="reorder the first twenty hits with a cross-encoder")
        each.add_argument("--trace", action="store_true", help="show where the terms occur, and what the engine did")
        each.add_argument("--no-refresh", action="store_true", help="do not look for changed files first")
        add_settings(each)

    why = command("why", "say why a file ranks where it does, and what would find it", reads_index=True, reports=True)
    why.add_argument("query", nargs="*", metavar="QUERY FILE", help="the query, then a path or a record's id")
    why.add_argument("-k", type=int, default=10, metavar="N", help="how many hits count as found (default: 10)")
    why.add_argument("--shade", action="store_true", help="mark the words that carried its vector score")
    why.add_argument("--no-refresh", action="store_true", help="do not look for changed files first")
    add_settings(why)

    analyze = command("analyze", "show each step of turning a text into terms", reports=True)
    analyze.add_argument("text", nargs="+", metavar="TEXT")

    evaluate = command("eval", "measure each side and the fusion on judged queries", reads_index=True, reports=True)
    tune = command("tune", "search for better settings on judged queries", reads_index=True, reports=True)
    for each in (evaluate, tune):
        each.add_argument(
            "dataset", nargs="?", metavar="DATASET", help="a folder in BEIR's layout (default: your judgments)"
        )
        each.add_argument("--model", metavar="NAME", help=f"for a dataset: {_MODEL_HELP}")
    evaluate.add_argument(
        "-k", type=int, default=10, metavar="N", help="the cut-off of nDCG and precision (default: 10)"
    )
    evaluate.add_argument(
        "--gain", choices=("linear", "exponential"), default="linear", help="of nDCG (default: linear)"
    )
    evaluate.add_argument("--misses", action="store_true", help="say which side missed each relevant document, and why")
    evaluate.add_argument("--runs", metavar="DIR", help="write lexical.trec, dense.trec and hybrid.trec here")
    add_settings(evaluate)
    tune.add_argument("--dry-run", action="store_true", help="save nothing; with a dataset, nothing ever is")

    judge = command("judge", "grade a file for a query, or list your judgments", reads_index=True, reports=True)
    judge.add_argument("query", nargs="?", metavar="QUERY")
    judge.add_argument("file", nargs="?", metavar="FILE", help="a path or a record's id")
    judge.add_argument("--grade", type=int, default=3, metavar="N", help="from 0, not relevant, to 3 (default)")
    judge.add_argument("--remove", action="store_true", help="take the grade back")
    judge.add_argument("--export", metavar="QRELS", help="write them as TREC qrels")
    judge.add_argument("--import", dest="import_from", metavar="QRELS", help="add those of a TREC qrels file")
    judge.add_argument("--queries", metavar="FILE", help="for --import: lines of a query's id, a tab and its text")

    log = command("log", "report on the local query log", reads_index=True, reports=True)
    log.add_argument("--clear", action="store_true", help="delete this collection's log")
    log.add_argument("--off", dest="keep", action="store_const", const=False, help="stop logging, for every collection")
    log.add_argument("--on", dest="keep", action="store_const", const=True, help="log again")

    status = command("status", "describe an index, and list the others", reads_index=True, reports=True)
    status.add_argument("--skipped", action="store_true", help="list every skipped file")

    check = command("check", "look for damage in an index", reads_index=True, reports=True)
    check.add_argument("--repair", action="store_true", help="rebuild what is damaged")

    forget = command("forget", "remove an index; your files are not touched", reads_index=True)
    forget.add_argument("path", nargs="?", metavar="PATH", help="the same as --in")
    forget.add_argument("--yes", action="store_true", help="do not ask")

    completion = command("completion", 'print a shell\'s completion script, as in: eval "$(hybrid completion bash)"')
    completion.add_argument("shell", choices=("bash", "zsh", "tcsh"))
    return parser, dict(commands.choices)


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser, commands = build_parser()
    names_command = bool(arguments) and (arguments[0] in commands or arguments[0] in ("-h", "--help", "--version"))
    if not names_command and len(arguments) > 1 and not any(word.startswith("-") for word in arguments[:2]):
        parser.error(f"there is no command {arguments[0]!r}")
    if arguments[:1] not in (["search"], ["why"]):
        return parser.parse_args(arguments if names_command else ["ui", *arguments])
    # A space keeps -draft and -5 from passing for options. What looks like one, with no other query, is the query.
    parsed, unknown = parser.parse_known_args(
        [f" {each}" if _EXCLUDED_WORD.fullmatch(each) else each for each in arguments]
    )
    if parsed.query and any(each.startswith("--") for each in unknown):
        commands[arguments[0]].error(f"unrecognized arguments: {' '.join(unknown)}")
    parsed.query = [unspaced(each) for each in (*parsed.query, *unknown)]
    vars(parsed).update({name: unspaced(value) for name, value in vars(parsed).items() if isinstance(value, str)})
    return parsed
