"""Says which part of a query leaves nothing to find, and what the query would be without it."""

from hybrid.query.tree import Constraint, Filter, Not, Phrase
from hybrid.results import DeadEnd
from hybrid.search.pipeline import Search

_MAX_CONSTRAINTS = 12  # each is tried against all the others


def find_dead_ends(search: Search) -> list[DeadEnd]:
    """Those that no document meets; failing that, those without which the rest would find something."""
    constraints, conditions = search.query.constraints, search.conditions
    unmet = [each for each in constraints if not len(conditions.listed(conditions.meeting([each.condition], None)))]
    if unmet and search.view.snapshot.live_documents:
        return [_dead_end(search.text, each, unmet, _unmet_message(each)) for each in unmet]
    found = []
    for constraint in constraints[:_MAX_CONSTRAINTS]:
        within = conditions.meeting([each.condition for each in constraints if each is not constraint], None)
        if len(search.matching_documents(within, 1) if search.needs_words else conditions.listed(within)):
            found.append(_dead_end(search.text, constraint, [constraint], "{} leaves nothing of what the rest finds"))
    # A filter is what people forget that they have set.
    found = [each for _, each in sorted(enumerate(found), key=lambda pair: (":" not in pair[1].clause, -pair[0]))]
    if found or len(constraints) < 2:
        return found
    return [_dead_end(search.text, constraints[-1], constraints, "no document meets {} and all the rest")]


def _unmet_message(constraint: Constraint) -> str:
    match constraint.condition:
        case Phrase():
            return "no document has the phrase {}"
        case Filter("like"):
            return "{} names no file that has text"
        case Filter():
            return "no document passes the filter {}"
        case Not():
            return "{} excludes every document"
    return "no document matches {}"


def without(text: str, constraints: list[Constraint]) -> str:
    for constraint in reversed(constraints):
        text = f"{text[: constraint.start]} {constraint.loosened} {text[constraint.end :]}"
    return " ".join(text.split())


def _dead_end(text: str, culprit: Constraint, dropped: list[Constraint], message: str) -> DeadEnd:
    clause = text[culprit.start : culprit.end]
    return DeadEnd(clause, message.format(clause), without(text, dropped))
