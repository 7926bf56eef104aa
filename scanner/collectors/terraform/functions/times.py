"""Functions of dates and times."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from scanner.collectors.terraform.functions.definition import Function
from scanner.collectors.terraform.language.scalars import as_text
from scanner.collectors.terraform.language.values import NUMBER, STRING, EvaluationError
from scanner.model.values import Value

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)")
_SPAN = re.compile(r"([\d.]{1,30})(ns|us|µs|ms|s|m|h)")
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DATE_TOKEN = re.compile(r"''|'(?>[^']++|'')*+'|([A-Za-z])\1*")
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def _moment(value: Value) -> datetime:
    if not _STAMP.fullmatch(text := as_text(value)):
        raise EvaluationError("an RFC 3339 timestamp is required")
    return datetime.fromisoformat(text)


def _timeadd(stamp: Value, duration: Value) -> str:
    moment, text = _moment(stamp), as_text(duration)
    if _SPAN.sub("", text).lstrip("+-") not in ("", "0") or not text:
        raise EvaluationError("a duration such as 1h30m is required")
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in _SPAN.findall(text))
    later = moment + timedelta(seconds=-seconds if text[0] == "-" else seconds)
    return later.isoformat(timespec="seconds").replace("+00:00", "Z")


def _timecmp(first: Value, second: Value) -> int:
    one, other = _moment(first), _moment(second)
    return (one > other) - (one < other)


def _date_fields(moment: datetime) -> dict[str, str]:
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    zone = moment.isoformat()[-6:]
    utc, half = zone == "+00:00", "AM" if moment.hour < 12 else "PM"
    numbers = {
        "M": moment.month,
        "D": moment.day,
        "h": moment.hour,
        "H": moment.hour % 12 or 12,
        "m": moment.minute,
        "s": moment.second,
    }
    return {
        **{letter: str(number) for letter, number in numbers.items()},
        **{letter * 2: f"{number:02}" for letter, number in numbers.items()},
        "YYYY": f"{moment.year:04}",
        "YY": f"{moment.year % 100:02}",
        "MMMM": month,
        "MMM": month[:3],
        "EEEE": day,
        "EEE": day[:3],
        "AA": half,
        "aa": half.lower(),
        "ZZZZZ": zone,
        "ZZZZ": zone.replace(":", ""),
        "ZZZ": "UTC" if utc else zone.replace(":", ""),
        "Z": "Z" if utc else zone,
    }


def _formatdate(pattern: Value, stamp: Value) -> str:
    text, fields = as_text(pattern), _date_fields(_moment(stamp))

    def expand(token: re.Match[str]) -> str:
        if token[0].startswith("'"):
            return token[0][1:-1].replace("''", "'") or "'"
        if token[0] not in fields:
            raise EvaluationError("formatdate() does not know a part of its format")
        return fields[token[0]]

    return _DATE_TOKEN.sub(expand, text)


FUNCTIONS = {
    "formatdate": Function(_formatdate, STRING),
    "timeadd": Function(_timeadd, STRING),
    "timecmp": Function(_timecmp, NUMBER),
}
