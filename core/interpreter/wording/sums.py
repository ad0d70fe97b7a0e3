"""Reads a question that is plain arithmetic."""

from ...lexicon.tags import Word
from ...lexicon.vocabulary import grammar_words, phrases, sections, tokens
from ...words.numbers import exact, read_number

_IGNORED = {Word(role) for role in ("filler", "article", "what", "much", "be", "stop", "show")}
_LONGEST_PHRASE = 4


def read_sum(text: str) -> str | None:
    """The expression for `calculate`, if every word is a number, an operator or politeness."""
    words = [token.word for token in tokens(text)]
    symbols = {
        key: symbol for symbol, said in sections()["arithmetic"].items() for key in phrases(said)
    }
    parts: list[str] = []
    at = 0
    while at < len(words):
        for size in range(_LONGEST_PHRASE, 0, -1):
            key = tuple(words[at : at + size])
            if key in symbols:
                parts.append(symbols[key])
            elif len(key) == 1 and (number := read_number(key[0])) is not None:
                figure = key[0] if key[0].isdecimal() and key[0][0] != "0" else exact(number)
                parts.append(f"({figure})" if parts[-1:] == ["sqrt"] else figure)
            elif not _IGNORED & set(grammar_words().get(key, ())):
                continue
            at += len(key)
            break
        else:
            return None
    is_sum = (
        len(parts) > 1
        and parts[0] not in ("/", "*")
        and any(part in symbols.values() for part in parts)
    )
    return " ".join(parts) if is_sum and any(part[-1] in "0123456789)" for part in parts) else None
