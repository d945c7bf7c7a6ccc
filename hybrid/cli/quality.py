"""The commands that measure the ranking, and what they print: eval, tune, judge and log."""

from argparse import Namespace
from typing import Any

import hybrid
from hybrid.cli.messages import Messages
from hybrid.cli.opening import open_indexed, place_of
from hybrid.cli.output import print_json
from hybrid.cli.ranking_options import settings_of
from hybrid.display.miss_text import miss_groups, miss_summary
from hybrid.display.words import counted, one_line, percent
from hybrid.errors import HybridError
from hybrid.findings import LogReport, MissReport, Tuning
from hybrid.results import to_json
from hybrid.saved_settings import KNOBS, saved_settings
from hybrid.settings import Settings

_ROWS = 5  # of each list; --json has them all


def evaluate(arguments: Namespace, messages: Messages) -> int:
    with _judged(arguments, messages) as collection:
        settings, k = settings_of(arguments, place_of(arguments, collection)), arguments.k
        metrics = collection.measure(
            k, settings=settings, exponential=arguments.gain == "exponential", runs=arguments.runs
        )
        report = collection.miss_report(k, settings=settings) if arguments.misses else None
    messages.clear()
    if arguments.json:
        print_json({**metrics, "misses": report} if report else metrics)
        return 0
    _print_metrics(metrics, k)
    if report:
        _print_misses(report)
    return 0


def tune(arguments: Namespace, messages: Messages) -> int:
    with _judged(arguments, messages) as collection:
        settings = saved_settings(place_of(arguments, collection))
        tuning = collection.tune(settings)
        saves = tuning.holds and not (arguments.dry_run or arguments.dataset)
        if saves:
            collection.save_knobs(tuning.settings, place_of(arguments, collection), since=settings)
    messages.clear()
    if arguments.json:
        print_json(to_json(tuning) | {"saved": saves})
    else:
        _print_tuning(tuning, settings, saves)
    return 0


def judge(arguments: Namespace, messages: Messages) -> int:
    if bool(arguments.query or arguments.remove) != bool(arguments.file):
        raise HybridError("give a query and then a file, as in: hybrid judge 'tax refund' letter.pdf")
    with open_indexed(arguments.target, messages) as collection:
        if arguments.query or arguments.import_from:
            collection.update(embed=False)
        if arguments.query:
            collection.judge(arguments.query, arguments.file, None if arguments.remove else arguments.grade)
        if arguments.import_from:
            messages.notice(
                f"imported {counted(collection.import_qrels(arguments.import_from, arguments.queries), 'judgment')}"
            )
        if arguments.export:
            messages.notice(f"exported {counted(collection.export_qrels(arguments.export), 'judgment')}")
        judgments = collection.judgments(arguments.query)
    if arguments.json:
        print_json({"judgments": judgments})
    elif not (arguments.import_from or arguments.export):
        for each in judgments:
            gone = "" if each.is_indexed else " (not in the index)"
            print(one_line(f"{each.grade}  {each.query}: {each.id}{gone}"))
    return 0


def log(arguments: Namespace, messages: Messages) -> int:
    if arguments.keep is not None:
        hybrid.Collection.keep_log(arguments.keep)
        messages.notice(f"the query log is {'on' if arguments.keep else 'off'} for every collection")
        if not arguments.clear:
            return 0
    with open_indexed(arguments.target, messages) as collection:
        if arguments.clear:
            collection.clear_log()
        report = collection.log_report()
    (print_json if arguments.json else _print_log)(report)
    return 0


def _judged(arguments: Namespace, messages: Messages) -> "hybrid.Collection":
    if arguments.dataset:
        listeners: dict[str, Any] = {"on_progress": messages.progress, "on_notice": messages.notice}
        return hybrid.Collection.of_dataset(arguments.dataset, model=arguments.model or "default", **listeners)
    if arguments.model:
        raise HybridError("--model is for a dataset; `hybrid index --model` switches a folder's")
    collection = open_indexed(arguments.target, messages)
    collection.update(embed=False)
    if (embedded := collection.counts().embedded) < 1:
        messages.notice(f"{percent(embedded)} of the passages are embedded; `hybrid index` embeds the rest")
    return collection


def _print_metrics(metrics: dict[str, dict[str, Any]], k: int) -> None:
    def row(label: str, cells: list[str]) -> None:
        print(f"{label:<26}" + "".join(f"{cell:>10}" for cell in cells))

    modes, first = list(metrics.values()), metrics["hybrid"]
    row("", list(metrics))
    for name in (name for name, value in first.items() if isinstance(value, float)):
        row(name, [f"{mode[name]:.3f}" for mode in modes])
    for name in first["latency_ms"]:
        row(f"latency {name}, ms", [f"{mode['latency_ms'][name]:.1f}" for mode in modes])
    print(f"\nndcg@{k} by group")
    for division in (name for name in first if name.startswith("by_")):
        for name, group in first[division].items():
            row(f"  {name} ({group['queries']:,})", [f"{mode[division][name][f'ndcg@{k}']:.3f}" for mode in modes])
    print(f"\nndcg@{k}, paired t-test")
    for one, other in (("hybrid", "lexical"), ("hybrid", "dense"), ("lexical", "dense")):
        test = metrics[one]["versus"][other]
        print(f"  {f'{one} − {other}':<24}{test['difference']:>+10.3f}   p = {test['p']:.3f}")


def _print_misses(report: MissReport) -> None:
    print(f"\n{miss_summary(report)}")
    for title, rows in miss_groups(report):
        print(f"\n{title}")
        for each in rows[:_ROWS]:
            print(f"  {each.text}")


def _print_tuning(tuning: Tuning, before: Settings, saved: bool) -> None:
    changed = [name for name in KNOBS if getattr(tuning.settings, name) != getattr(before, name)]
    changes = ", ".join(f"{name} {getattr(before, name):g} → {getattr(tuning.settings, name):g}" for name in changed)
    print(f"best on {tuning.queries:,} queries: {changes or 'the current settings'}")
    print(f"ndcg@10 now {tuning.before:.3f}; tuned {tuning.after:.3f}", end="; ")
    print(f"on held-out folds {tuning.held_out:.3f} (p = {tuning.p:.3f})")
    gains = [each for each in tuning.shifts if each.after > each.before]
    for verb, shifts in (("gain", gains), ("lose", tuning.shifts[len(gains) :][::-1])):
        print(f"\n{len(shifts):,} {verb}")
        for each in shifts[:_ROWS]:
            print(f"  {each.before:.2f} → {each.after:.2f}  {one_line(each.query)}")
    verdict = (
        "saved as your defaults"
        if saved
        else "not saved, though the gain holds"
        if tuning.holds
        else "not saved: no gain holds on the held-out folds"
    )
    print(f"\n{verdict}")


def _print_log(report: LogReport) -> None:
    print(f"{report.queries:,} in {one_line(report.path)}")
    if not report.queries:
        return
    print(f"\n{'ms':<10}{'p50':>9}{'p95':>9}{'p99':>9}")
    for phase, values in report.latency_ms.items():
        print(f"{one_line(phase):<10}" + "".join(f"{value:9.1f}" for value in values.values()))
    for title, rows in (
        ("found nothing good", report.empty),
        ("reformulated", [" → ".join(each) for each in report.reformulated]),
    ):
        print(f"\n{len(rows):,} {title}")
        for each in rows[: 2 * _ROWS]:
            print(f"  {one_line(each)}")
    print("\nopened at " + ("  ".join(f"#{rank}: {count}" for rank, count in report.opens_by_position.items()) or "–"))
    print("found by  " + ("  ".join(f"{side}: {count}" for side, count in report.opens_by_side.items()) or "–"))
