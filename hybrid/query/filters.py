"""The values of filters: days, suffixes and globs."""

import calendar
import fnmatch
import functools
import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta

from hybrid.query.tree import Filter

_ISO = re.compile(r"(?P<year>\d{4})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?)(?:T[\d:.+Z-]*)?)?)?")
_DOTTED = re.compile(r"(?:(?P<day>\d\d?)\.)?(?P<month>\d\d?)\.(?P<year>\d{4}|(?<=\.\d\d\.)\d\d)")
_AGO = re.compile(r"(\d{1,5})([dwmyднмг])")


def read_filter(kind: str, text: str) -> Filter | None:
    """None where the text is no value for that kind."""
    if kind == "path":
        return Filter("path", comparable(text.replace("\\", "/"))) if text else None
    if kind == "like":
        return Filter("like", text) if text else None
    if kind == "topic":
        return Filter("topic", comparable(text)) if text else None
    if kind == "ext":
        suffixes = ",".join(filter(None, (each.lstrip("*.") for each in comparable(text).split(","))))
        return Filter("ext", suffixes) if suffixes else None
    try:
        day = _read_day(text)
    except (ValueError, OverflowError):
        return None
    return Filter("after" if kind == "after" else "before", day.isoformat()) if day else None


def written_filter(kind: str, value: str) -> str:
    """As a query spells it."""
    quotes = "«»" if '"' in value else '""' if re.search(r"[\s()]|^[=«“„”]", value) else ("", "")
    return f"{kind}:{quotes[0]}{value}{quotes[1]}"


def comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def glob_matcher(glob: str) -> Callable[[str], bool]:
    """Whether a comparable path, or a folder on the way to it, matches. Unless the glob starts with / or ./, it may
    begin at any depth. A file's suffix may be left out.

    Names are matched one by one, since a single regular expression can take exponential time.
    """
    names = [name for name in glob.split("/") if name not in ("", ".")]
    names = names if glob.startswith(("/", "./")) else ["**", *names]
    patterns = [re.compile(f"{fnmatch.translate(name)}|{re.escape(name)}\\Z").match for name in names]
    done, surely_in_it = len(names), "" if "[" in glob else max(re.split("[*?/]", "/".join(names)), key=len)

    def past_wildcards(places: set[int]) -> frozenset[int]:
        for place in range(done):
            if place in places and names[place] == "**":
                places.add(place + 1)
        return frozenset(places)

    def step(places: frozenset[int], name: str) -> frozenset[int]:
        stay = {place for place in places if place == done or names[place] == "**"}
        return past_wildcards(stay | {place + 1 for place in places - stay if patterns[place](name)})

    @functools.cache
    def enter(folder: str) -> frozenset[int]:
        """The places in the glob that the way to a folder can lead to."""
        return functools.reduce(step, filter(None, folder.split("/")), past_wildcards({0}))

    def matches(path: str) -> bool:
        if surely_in_it not in path:
            return False
        folder, _, name = path.rpartition("/")
        places = enter(folder)
        if done in places or done - 1 not in places or glob.endswith("/"):
            return done in places
        return bool(patterns[-1](name) or name.rpartition(".")[0] == names[-1])

    return matches


def _read_day(text: str) -> date | None:
    if written := _ISO.fullmatch(text) or _DOTTED.fullmatch(text):
        year = int(written["year"]) + 2000 * (len(written["year"]) == 2)
        return date(year, int(written["month"] or 1), int(written["day"] or 1))
    if not (ago := _AGO.fullmatch(text.lower())):
        return None
    count, unit, today = int(ago[1]), "dwmyднмг".index(ago[2]) % 4, date.today()
    if unit < 2:
        return today - timedelta(days=count * (1, 7)[unit])
    year, month = divmod(today.year * 12 + today.month - 1 - count * (1, 12)[unit - 2], 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
