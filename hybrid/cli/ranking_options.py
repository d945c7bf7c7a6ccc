"""The options that stand for Settings."""

import argparse
import dataclasses

from hybrid.saved_settings import saved_settings
from hybrid.settings import DEFAULTS, FUSIONS, SCORERS, Settings, option_for


def settings_of(arguments: argparse.Namespace, collection: str | None) -> Settings:
    """The user's saved settings for a name or a folder, with what the options change."""
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Settings)}
    given["extra_synonyms"] = tuple(map(unspaced, given["extra_synonyms"] or ()))
    return dataclasses.replace(
        saved_settings(collection), **{name: value for name, value in given.items() if value is not None}
    )


def repeated_options(arguments: argparse.Namespace) -> list[str]:
    """Those that another command needs, to search the same collection in the same way."""
    options = ["--in", arguments.target] if arguments.target else []
    for name in (field.name for field in dataclasses.fields(Settings)):
        value = getattr(arguments, name)
        for each in value if isinstance(value, list) else [] if value is None else [value]:
            options += option_for(name, unspaced(each) if isinstance(each, str) else each)
    return options


def unspaced(argument: str) -> str:
    """Takes off the space that kept an excluded word from passing for an option."""
    return argument[1:] if argument.startswith(" -") else argument


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("ranking", "settings.toml in the data folder may change the defaults")
    group.add_argument(
        "--all-words", action=argparse.BooleanOptionalAction, help="match by words only documents that hold every word"
    )
    group.add_argument(
        "--typos", action=argparse.BooleanOptionalAction, help="correct words that the index lacks (default: yes)"
    )
    group.add_argument(
        "--synonym", dest="extra_synonyms", action="append", metavar="RULE", help="one more rule, for this search"
    )
    group.add_argument(
        "--synonyms", metavar="FILE", help="rules in Solr's format (default: synonyms.txt in the data folder)"
    )
    group.add_argument(
        "--collapse", action=argparse.BooleanOptionalAction, help="list identical files as one hit (default: yes)"
    )
    group.add_argument("--scorer", choices=SCORERS, help="bm25 and tfidf have no fields or bonuses")
    group.add_argument(
        "--reranker",
        metavar="NAME",
        help="default, english, a cross-encoder's name, or a folder",
    )
    group.add_argument("--fusion", choices=FUSIONS, help="reciprocal ranks (default), or a sum of normalised scores")
    group.add_argument(
        "--adaptive", action=argparse.BooleanOptionalAction, help="trust the surer side more (default: yes)"
    )
    group.add_argument(
        "--log", action=argparse.BooleanOptionalAction, help="write to the local query log (default: yes)"
    )
    for name, kind, meaning in (
        ("k1", float, "how slowly BM25 stops rewarding repeats"),
        ("b", float, "how much BM25 holds length against a passage"),
        ("form_share", float, "the part of a Russian word's score that only its typed form earns"),
        ("title_weight", float, "what a word of the title is worth"),
        ("heading_weight", float, "what a word of a heading is worth"),
        ("name_weight", float, "what a word of the file's name is worth"),
        ("proximity", float, "the most that words standing together add, as a share"),
        ("kin_weight", float, "what a derivative of a Russian word is worth"),
        ("rrf_constant", float, "added to each rank in the fusion"),
        ("lexical_weight", float, "the weight of words in the fusion"),
        ("dense_weight", float, "the weight of meaning in the fusion"),
        ("depth", int, "documents that each side hands to the fusion"),
    ):
        default = getattr(DEFAULTS, name)
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, type=kind, metavar="N", help=f"{meaning} (default: {default})")
