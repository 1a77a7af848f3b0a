"""Telling a credential from a sentence about one."""

import re

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY",
    "an API key or token": (
        r"(?<![\w-])(?:(?:sk|xai|gsk|rk)[-_](?=[\w-]{0,200}[A-Za-z0-9]{16})(?=[\w-]{0,200}[\dA-Z])[\w-]{16}"
        r"|(?:gh[pousr]|hf|npm)_[A-Za-z0-9]{20}|(?:github_pat_|glpat-|pypi-AgE|AIza|ya29\.)[\w-]{20}"
        r"|xox[abeprs]-[\w-]{10}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.|[Bb]earer (?=[\w.~+/-]*\d)\S{16})"
    ),
    "an address with a password in it": r"://[^\s/:@]*:(?![$<{*])[^\s/@]+@",
}
_SHAPE = re.compile("|".join(f"({shape})" for shape in _SHAPES.values()), re.ASCII)
_STATEMENT = re.compile(
    r"(?<![a-z0-9])(?P<label>pass(?:word|wd|phrase|code)|pwd|pin(?: code)?|secret|token"
    r"|(?:api|access|secret|private|licen[cs]e)[ _-]?key|密码|口令|密钥|令牌)(?![a-z])[\"']?"
    r"(?:(?: (?:for|of|to|on|at)(?: [^\s,;]+){1,5}?)??"
    r"(?P<verb> (?:is|was)(?: now| still)?[: ]| (?:is |was )?(?:(?:set|changed|reset) )?to | ?[:=：]| ?[是为][:：]?)"
    r"\s*|\s*)"
    r"(?=(?P<value>[!-~]{4,})(?P<rest> +\w+)?)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"\{\{.*|\$\{?[A-Z_]+\}?|\$\(.*|%\w+%|<.*|\[.*\]|[*x.]+|[A-Z]+(?:_[A-Z]+)+|~?\.{0,2}/[\w.-]+/.*|~/.*|\.env.*"
    r"|https?://.*|os\.environ.*|(?i:1password|keepass\w*|lastpass|bitwarden|sha-?\d+|base64|oauth2?|argon2\w*)"
    r"|\d+[-+][a-z]*\d*|[a-z]+(?:-[a-z]+)*-[a-z]*(?:ed|ive|less|only|use|time)|[a-z]+\d*-[a-z]+ed"
)
_DESCRIPTION = re.compile(
    r"[a-z]+(?:ed|ing|ly|ble|al|ive|ory|ary|ent|less)|weak|strong|long|short|wrong|correct|empty|blank|secret|private"
    r"|public|valid|invalid|unknown|hidden|forgotten|lost|safe|unsafe|secure|insecure|same|none|null|true|false|unset"
    r"|reset|fine|good|here|there|elsewhere|random|unique|complex|simple|stale|gone|enough|right|never|stolen|broken",
    re.IGNORECASE,
)


def credential_in(text: str) -> str | None:
    """What kind of credential the text seems to hold, if any."""
    if (shape := _SHAPE.search(text)) and shape.lastindex:
        return list(_SHAPES)[shape.lastindex - 1]
    for statement in _STATEMENT.finditer(text):
        if _gives_a_value(statement):
            return f'the value of a "{statement["label"].lower()}"'
    return None


def _gives_a_value(statement: re.Match[str]) -> bool:
    written = statement["value"].rstrip(".,;)}")
    value = statement["value"].strip("\"'`.,;()")
    if len(value) < 4 or _REFERENCE.fullmatch(value):
        return False
    label, verb = statement["label"].lower(), (statement["verb"] or "").strip()
    has_digit = any(map(str.isdigit, value))
    if label.startswith("pin"):
        return value.isdigit()
    if not verb or verb == "to":
        set_apart = statement.start("value") > statement.end("label") or not label.isascii()
        return set_apart and has_digit and len(value) >= 6 and (label != "token" or len(value) >= 16)
    if has_digit or verb == "=" or written[0] in "\"'`" or re.search(r"[!@#$%^&*+_]|[a-z][A-Z]", value):
        return True
    # A plain word is a password where it ends the sentence and describes nothing.
    ends = not statement["rest"] or written != statement["value"]
    return ends and label not in ("token", "secret", "pwd") and not _DESCRIPTION.fullmatch(value)
