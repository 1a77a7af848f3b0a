"""Long text, cut to a size that a model can use."""

from ligui.core.secrets import Secrets

MAX_CHARACTERS = 20_000


def excerpt(text: str, secrets: Secrets, limit: int = MAX_CHARACTERS) -> str:
    """The start and the end. Secrets go first, since nothing would recognise half of one."""
    text = secrets.redact(text)
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out. Ask for less to see them.]\n{text[-half:]}"
