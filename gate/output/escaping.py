"""Untrusted text in Markdown, where it must stay text."""

import re
from collections.abc import Iterable
from urllib.parse import quote as url_quote

from gate.output.words import clean

# Words that no renderer turns into markup, a link, a mention, an issue reference or an emoji.
_HARMLESS = re.compile(r"(?!.*(?:www\.|gh-\d))[(']*[±+-]?(?:[^\W_]|[.,%/×≤≥▁-█'-])*[).,;:']*|[<>]", re.IGNORECASE)
# A bracket that opens before a quotation, a quotation, or a word without the punctuation that follows it.
_TOKEN = re.compile(r"""(?<!\S)\((?=['"])|(?<![^\s(])(?:'[^']*'|"[^"]*")(?![^\s.,;:)])|\S+?(?=[.,;:)]*(?:\s|$))""")
_LONGEST_CODE = 300


def code(text: str) -> str:
    """An inline code span, inside which nothing is markup and nobody is mentioned."""
    text = clean(text, _LONGEST_CODE)
    fence = "`" * (_longest_backticks(text) + 1)
    return f"{fence} {text} {fence}" if "`" in text or text != text.strip() or not text else f"`{text}`"


def code_block(lines: Iterable[str], indent: str = "") -> str:
    """A fenced block that no line can close."""
    cleaned = [clean(line) for line in lines]
    fence = "`" * max(3, _longest_backticks("\n".join(cleaned)) + 1)
    return "\n".join(indent + line for line in (fence, *cleaned, fence))


def prose(text: str) -> str:
    """A sentence that holds untrusted parts: what is quoted, and any word that could be markup, becomes code."""

    def safe(found: re.Match[str]) -> str:
        word = found[0]
        if len(word) > 2 and word[0] == word[-1] and word[0] in "'\"":
            return code(word[1:-1])
        return word.replace("<", "&lt;").replace(">", "&gt;") if _HARMLESS.fullmatch(word) else code(word)

    return _TOKEN.sub(safe, clean(text))


def link(markdown: str, url: str | None) -> str:
    """A link, if there is an address. The text must be safe already."""
    return f"[{markdown}]({url_quote(url, safe=':/?=&%#')})" if url else markdown


def table_row(cells: Iterable[str]) -> str:
    """One row of a Markdown table. The cells must be safe already, except for their `|` characters."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
