"""A spreadsheet's number or date, written as its cell shows it."""

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Decimal

_TOKENS = re.compile(r'"[^"]*"|\\.|_.|\*.|\[[^\]]*\]|AM/PM|y+|m+|d+|h+|s+|.', re.IGNORECASE)
_DIGITS = ("0", "#", "?")
# Each machine shows these in its own way, and libraries write the last two by default.
_SYSTEM_DATES = {"mm-dd-yy", "m/d/yy h:mm", "yyyy-mm-dd h:mm:ss", "yyyy-mm-dd hh:mm:ss"}


def shown(value: object, code: str) -> str | None:
    """None where the format adds nothing to the plain value, or is one that nobody would type, such as a fraction."""
    code = code.replace("\\-", "-").replace("\\ ", " ")
    if code.lower() in {"general", "@", *_SYSTEM_DATES} or "[$-F" in code.upper() or isinstance(value, bool):
        return None
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in code.lower() else "")
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value)
    if isinstance(value, datetime.datetime):
        return _date(value, _TOKENS.findall(code.split(";")[0]))
    return (
        _number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), code)
        if isinstance(value, int | float)
        else None
    )


def _number(value: Decimal, code: str) -> str | None:
    if re.search(r"\[[<>=]|[0#?]E[+-]|[0#?]/[0#?\d]|,(;|$|\")", code, re.IGNORECASE):
        return None
    # The sections for negatives and zero are left aside: "(5)" and "-" are how a cell looks, not what it says.
    tokens = _TOKENS.findall(code.split(";")[0])
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return None
    first = places[0] - (places[0] > 0 and tokens[places[0] - 1] == ".")
    body = tokens[first : places[-1] + 1]
    point = body.index(".") if "." in body else len(body)
    decimals = [token for token in body[point:] if token in _DIGITS]
    scaled = abs(value) * (100 if "%" in tokens else 1)
    rounded = format(scaled.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals)), "f")
    whole, _, fraction = rounded.partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    number = _whole_part(whole, body[:point]) + (f".{fraction}" if fraction else "")
    text = "".join(map(_literal, tokens[:first])) + number + "".join(map(_literal, tokens[places[-1] + 1 :]))
    return ("-" if value < 0 and Decimal(rounded) else "") + text.strip()


def _whole_part(digits: str, tokens: list[str]) -> str:
    if "," in tokens:
        return f"{int(digits):,}"
    left, written = list(digits.zfill(tokens.count("0"))), []
    for token in reversed(tokens):
        written.append((left.pop() if left else "") if token in _DIGITS else _literal(token))
    return "".join([*left, *reversed(written)])


def _date(moment: datetime.datetime, tokens: list[str]) -> str:
    twelve_hours = "am/pm" in map(str.lower, tokens)
    parts = [(index, token.lower()) for index, token in enumerate(tokens) if token[0].lower() in "ymdhs"]
    written = [moment.strftime("%p") if token.lower() == "am/pm" else _literal(token) for token in tokens]
    for position, (index, token) in enumerate(parts):
        before, after = parts[position - 1][1] if position else "", parts[position + 1 : position + 2]
        is_minutes = token[0] == "m" and (before.startswith("h") or any(t.startswith("s") for _, t in after))
        hour = (moment.hour - 1) % 12 + 1 if twelve_hours else moment.hour
        numbers = {"m": moment.minute if is_minutes else moment.month, "d": moment.day, "h": hour, "s": moment.second}
        if token[0] == "y":
            written[index] = str(moment.year)[-2 if len(token) <= 2 else 0 :]
        elif len(token) > 2 and token[0] in "md":
            name = calendar.month_name[moment.month] if token[0] == "m" else calendar.day_name[moment.weekday()]
            written[index] = name[:3] if len(token) == 3 else name
        else:
            written[index] = str(numbers[token[0]]).zfill(len(token))
    return "".join(written)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in "[_*":
        return ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")
