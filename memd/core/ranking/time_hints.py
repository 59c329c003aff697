"""Find the stretch of time that the words of an English query point to.

Days are those of the given zone, and weeks start on Monday. A date with no year is the latest one that has begun.
A wrong hint lifts the wrong records, so a word that may be something else ("may", "2048") needs support.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo

Range = tuple[datetime, datetime]
Match = re.Match[str]

_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_MONTH_NAMES = "january|february|march|april|may|june|july|august|september|october|november|december"
_MONTHS = [name[:3] for name in _MONTH_NAMES.split("|")]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # northern, by first month
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_ORDINALS = ["first", "second", "third", "fourth"]
_UNIT_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.44, "year": 365.25}

_MONTH_WORDS = "|".join([_MONTH_NAMES, *_MONTHS, "sept"])
_MONTH = rf"(?P<month>{_MONTH_WORDS})\b"
_YEAR = r"(?P<year>(?:19[7-9]|20\d)\d)\b(?![-./:]\w)"
_OF_YEAR = rf"(?:\.?,? ?(?:of )?{_YEAR})"
_DATE = r"(?P<day>\d\d?)(?P<nth>st|nd|rd|th)?\b(?![.:]\d)"
_COUNT = rf"(?P<count>\d{{1,6}}|an?|(?:a )?couple(?: of)?|(?:a )?few|several|{'|'.join(_NUMBERS)})"
_UNIT = rf"(?P<unit>{'|'.join(_UNIT_DAYS)})s?"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_COUNTED = r" (?:ms|\w*seconds|bytes|[kmg]b|chars|characters|tokens|lines|rows|files|steps|requests|iterations)\b"

_RELATIVE = "yesterday today tonight morning afternoon evening night weekend ago last past since couple early late"
TIME_WORDS = " ".join([*_MONTH_WORDS.split("|"), *_WEEKDAYS, *_SEASONS, *_NUMBERS, *_ORDINALS, *_UNIT_DAYS, _RELATIVE])

_WORDS, _FOUR_DIGITS = re.compile(r"[a-z]+"), re.compile(r"\d{4}")
_A_YEAR = "0000"  # stands for any four digits among a query's words


def time_hint(query: str, now: float, zone: tzinfo = UTC) -> tuple[float, float] | None:
    """The range in epoch seconds, start included and end excluded, or None if the query names no time."""
    words = set(_WORDS.findall(query.lower()))
    if _FOUR_DIGITS.search(query):
        words.add(_A_YEAR)
    try:
        found = _find(" ".join(query.split()), words, datetime.fromtimestamp(now, zone))
    except (ValueError, OverflowError, OSError):  # no such date, or none that the platform can hold
        return None
    return (found[0].timestamp(), found[1].timestamp()) if found and found[0] < found[1] else None


def _find(query: str, words: set[str], now: datetime) -> Range | None:
    for clues, pattern, resolve in _RULES:
        if clues.isdisjoint(words):
            continue
        for match in pattern.finditer(query):
            if found := resolve(match, now):
                return _widen(found, _words_before(match), now)
    return None


def _words_before(match: Match) -> str:
    return " " + match.string[max(0, match.start() - 30) : match.start()].lower().removesuffix("the ")


def _widen(found: Range, before: str, now: datetime) -> Range:
    """Apply "since", "before" or "after"."""
    start, end = found
    near = before.endswith(("day before ", "week before ", "weekend before ", "day after ", "week after "))
    if before.endswith(" since "):
        return start, now
    if before.endswith(" before "):
        return (start - _WEEK, end) if near else (_EPOCH, start)
    if before.endswith(" after "):
        return (start, end + _WEEK) if near else (end, now)
    return found


# The calendar


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def _days(first: datetime, count: int = 1) -> Range:
    return _midnight(first), _midnight(first) + count * _DAY


def _months(now: datetime, year: int, first: int, count: int = 1) -> Range:
    """`first` may lie outside 1 to 12, and then counts into other years."""
    start, end = (datetime(year + m // 12, m % 12 + 1, 1, tzinfo=now.tzinfo) for m in (first - 1, first - 1 + count))
    return start, end


def _period(unit: str, back: int, now: datetime) -> Range:
    """The calendar day, week, month or year that lies `back` of them before the present one."""
    if unit == "year":
        return _months(now, now.year - back, 1, 12)
    if unit == "month":
        return _months(now, now.year, now.month - back)
    if unit == "week":
        return _days(now - now.weekday() * _DAY - back * _WEEK, 7)
    return _days(now - back * _DAY)


def _in_year(match: Match, now: datetime, place: Callable[[int], Range]) -> Range | None:
    """Place something in the year that the match gives, or else in the latest year that fits."""
    if match["year"]:
        return place(int(match["year"]))
    before = _words_before(match)
    if shift := re.match(r",? (?:of )?(last|this) year", match.string[match.end() : match.end() + 20].lower()):
        return place(now.year - (shift[1] == "last"))
    for year in range(now.year, now.year - 9, -1):  # far enough back for any 29 February
        try:
            start, end = place(year)
        except ValueError:
            continue
        if (end if before.endswith(" last ") else start) <= now:
            return start, end
    return None


def _month_number(match: Match) -> int:
    name = match["month"]
    return int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1


def _is_a_verb(match: Match) -> bool:
    return match["month"] in ("may", "march", "mar", "dec") and not match["year"]


def _count(match: Match) -> int:
    words = (match["count"] or "a").lower()
    if words.isdigit():
        return int(words)
    if words in _NUMBERS:
        return _NUMBERS.index(words) + 1
    return 1 if words in ("a", "an") else 2 if "couple" in words else 3


# One function for each way of naming a time


def _date(match: Match, now: datetime) -> Range | None:
    if _is_a_verb(match):
        said_as_date = " of " in match[0] or (match["nth"] and match[0][0].isalpha())
        if not said_as_date and not _words_before(match).endswith((" on ", " since ")):
            return None
    month, day = _month_number(match), int(match["day"])
    return _in_year(match, now, lambda year: _days(datetime(year, month, day, tzinfo=now.tzinfo)))


def _part_of_month(match: Match, now: datetime) -> Range | None:
    part = match["part"].lower()

    def place(year: int) -> Range:
        start, end = _months(now, year, _month_number(match))
        if part.startswith(("last", "final")):
            return end - _WEEK, end
        if " week" in part:
            return _days(start + _ORDINALS.index(part.split()[0]) * _WEEK, 7)
        if part.startswith(("late", "end")):
            return start + 20 * _DAY, end
        return _days(start + 10 * _DAY if part.startswith("mid") else start, 10)

    return _in_year(match, now, place)


def _month(match: Match, now: datetime) -> Range | None:
    # Alone, the word may be a verb or a person: April, June, Jan.
    before = _words_before(match)
    supported = before.endswith((" in ", " during ", " since ", " month of ")) or (
        before.endswith((" last ", " this ", " from ", " before ", " after ")) and not _is_a_verb(match)
    )
    if not (supported or match["year"]):
        return None
    return _in_year(match, now, lambda year: _months(now, year, _month_number(match)))


def _season(match: Match, now: datetime) -> Range | None:
    name, before = match["season"].lower(), _words_before(match)
    # "in Spring" is usually the framework, and "this fall back" a verb.
    leads = (" last ",) if match["season"] in ("Spring", "fall") else (" last ", " this ", " in ", " during ")
    if not (match["year"] or before.endswith(leads)):
        return None
    # "Winter 2023" may mean either end of that year; most of it falls at the start.
    first = 0 if name == "winter" and match["year"] else _SEASONS[name]
    return _in_year(match, now, lambda year: _months(now, year, first, 3))


def _year(match: Match, now: datetime) -> Range | None:
    leads = (" in ", " during ", " since ", " before ", " after ", " year ", " early ", " late ", " end of ")
    if int(match["year"]) > now.year + 1 or not _words_before(match).endswith(leads):
        return None
    return _months(now, int(match["year"]), 1, 12)


def _ago(match: Match, now: datetime) -> Range:
    unit, count = match["unit"].lower(), _count(match)
    length = _UNIT_DAYS[unit] * _DAY
    if match["count"].lower().endswith(("few", "several")):
        return now - 6 * length, now - length
    if unit in ("minute", "hour"):
        return now - (count + 1) * length, now - (count - 1) * length
    if unit == "week":  # people count these from today, not from Monday
        return _days(now - count * _WEEK - 3 * _DAY, 7)
    return _period(unit, count, now)


def _recent(match: Match, now: datetime) -> Range | None:
    """A stretch that ends now: "the past week", "last 3 days". Plain "last week" is the calendar's."""
    if not match["count"] and match[0].lower().startswith("last"):
        return None
    return now - _count(match) * _UNIT_DAYS[match["unit"].lower()] * _DAY, now


def _this_or_last(match: Match, now: datetime) -> Range:
    unit, back = match["unit"].lower(), int(match["which"].lower() == "last")
    if unit == "weekend":
        return _days(_period("week", back, now)[0] + 5 * _DAY, 2)
    if unit == "night":
        return _midnight(now) - _DAY / 2, _midnight(now) + _DAY / 4
    return _period(unit, back, now)


def _weekend(_: Match, now: datetime) -> Range:
    """The latest that has begun."""
    return _days(now - (now.weekday() - 5) % 7 * _DAY, 2)


def _weekday(match: Match, now: datetime) -> Range:
    back = (now.weekday() - _WEEKDAYS.index(match["weekday"].lower())) % 7
    return _period("day", back or (7 if _words_before(match).endswith(" last ") else 0), now)


_PART = (
    rf"(?P<part>(?:{'|'.join(_ORDINALS)}|last|final) week (?:of|in) |(?:beginning|start|middle|end) of "
    r"|early |late |mid[- ])"
)
_WEEKDAY_LEAD = r"(?:(?<=\blast )|(?<=\bon )|(?<=\bthis )|(?<=\bpast )|(?<=\bsince ))"
_TODAY = r"(?:today|tonight|this (?:morning|afternoon|evening))\b(?!\()"
_THIS_OR_LAST = r"(?<!the )(?P<which>this|last) (?P<unit>weekend|week|month|year|night)\b(?! of\b)"

# Words of which the query must have one, the pattern, and its meaning. The most exact come first.
_RULE_TABLE: tuple[tuple[str, str, Callable[[Match, datetime], Range | None]], ...] = (
    (_A_YEAR, r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?:\b(?![-./]\w)|(?=T\d))", _date),
    (_MONTH_WORDS, rf"{_DATE} (?:of )?{_MONTH}{_OF_YEAR}?", _date),
    (_MONTH_WORDS, rf"{_MONTH}\.? (?:the )?{_DATE}{_OF_YEAR}?", _date),
    (_MONTH_WORDS, rf"{_PART}{_MONTH}{_OF_YEAR}?", _part_of_month),
    (_MONTH_WORDS, rf"{_MONTH}(?![-_/']\w){_OF_YEAR}?", _month),
    ("|".join(_SEASONS), rf"{_SEASON}\b(?!-| back\b| boot\b){_OF_YEAR}?", _season),
    ("ago", rf"{_COUNT} {_UNIT} ago\b", _ago),
    ("yesterday", r"day before yesterday\b", lambda _, now: _period("day", 2, now)),
    ("yesterday", r"yesterday\b", lambda _, now: _period("day", 1, now)),
    ("today|tonight|morning|afternoon|evening", _TODAY, lambda _, now: _period("day", 0, now)),
    ("past|last", rf"(?:the )?(?:past|last) (?:{_COUNT} )?{_UNIT}\b(?! of\b)", _recent),
    ("weekend|week|month|year|night", _THIS_OR_LAST, _this_or_last),
    ("weekend", r"(?:over|during|at|on) the weekend\b(?! (?:of|before|after)\b)", _weekend),
    ("|".join(_WEEKDAYS), rf"{_WEEKDAY_LEAD}(?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
    (_A_YEAR, rf"{_YEAR}(?!{_COUNTED})", _year),
)
# Nothing that is part of a name, a path or a version starts a hint.
_RULES = [
    (frozenset(clues.split("|")), re.compile(rf"(?<![\w./:#-]){pattern}", re.IGNORECASE | re.ASCII), resolve)
    for clues, pattern, resolve in _RULE_TABLE
]
