"""What the short forms in headers stand for: `lact`, `MEASYEAR`, `SCC`."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, product

from ..words.glossary import in_english
from .vocabulary import Key, every_word, grammar_words, phrases, sections, singulars

_MOST_SPELLINGS = 12
_COGNATE = 6
"""Words that share this many first letters are taken for one: certified, `certificado`."""
_SHORTEST_ROOT = 4
_VOWELS = frozenset("aeiou")


@cache
def _whole_headers() -> dict[str, tuple[Key, ...]]:
    found: dict[str, tuple[Key, ...]] = {}
    for headers, said in sections()["short_headers"].items():
        for header in headers.split("|"):
            found[header] = found.get(header, ()) + phrases(said)
    return found


def spelt_out(header: Key) -> Iterator[Key]:
    """Its words in full, where the vocabulary knows their short forms."""
    yield from _whole_headers().get("".join(header), ())
    if (english := in_english(header)) != header:
        yield from dict.fromkeys([english, english[::-1]])
    known = sections()["short_words"] | (sections()["initials"] if header[1:] else {})
    ways = [((word,), *phrases(known.get(word, ""))) for word in header]
    for parts in islice(product(*ways), 1, _MOST_SPELLINGS):
        yield tuple(word for part in parts for word in part)


def said_for_short(name: Key) -> Iterator[Key]:
    """A "germ test", where the records spell germination out."""
    for short, said in sections()["short_words"].items():
        for at, word in enumerate(name):
            if len(short) > 3 and word.startswith(short) and (word,) in phrases(said):
                yield (*name[:at], short, *name[at + 1 :])


def other_names(header: Key) -> Iterator[Key]:
    groups = map(phrases, sections()["columns"]["alike"])
    return (key for group in groups if singulars(header) in group for key in group)


def shortens(short: str, word: str) -> bool:
    """By its start, or by its consonants: `germ`, `pdk`."""
    if len(short) < 2 or short[0] != word[0]:
        return False
    letters = iter(word)
    is_skeleton = not _VOWELS & set(short[1:]) and all(letter in letters for letter in short)
    return word.startswith(short) or is_skeleton


def short_form(word: str, headers: Collection[str]) -> str | None:
    """The one word of a header that this unknown word is the long or the short form of."""
    found = [
        one
        for one in headers
        if (
            len(word) >= len(one) + 2 >= 5
            and shortens(one, word)
            and not _is_a_word(one)
            and (len(word) > len(one) + 2 or not word.startswith(one))
        )
        or (len(one) >= len(word) + 3 >= 7 and one.startswith(word))
        or (len(word) > _COGNATE and one[:_COGNATE] == word[:_COGNATE] and not _is_a_word(one))
    ]
    found = [one for one in found if _may_stand_for(one, word)]
    if word in every_word():  # A word that has its own sense elsewhere needs more to go on.
        found = [one for one in found if len(one) < len(word) and not _VOWELS & set(one[1:])]
    return found[0] if len(found) == 1 and word.isalpha() else None


def relative_of(word: str, known: Collection[str]) -> str | None:
    """The one known word that is made of the same root: "blockage" for `blocked`."""
    root = _root(word)
    if len(root) < _SHORTEST_ROOT or root == word or not word.isalpha():
        return None
    found = [
        one for one in known if one != word and root in (_root(one), one, one.removesuffix("e"))
    ]
    found = [one for one in found if one not in every_word() or _root(one) != one] or found
    return found[0] if len(found) == 1 else None


def _root(word: str) -> str:
    endings = sections()["shades"]["derived_endings"].split("|")
    return next((word.removesuffix(one) for one in endings if word.endswith(one)), word)


def _may_stand_for(short: str, word: str) -> bool:
    """`lact` is known to be lactation, and so is no lactose. "Windiest" says more than "wind"."""
    known = phrases(sections()["short_words"].get(short, ""))
    is_other = known and not any(one[:_COGNATE] == word[:_COGNATE] for key in known for one in key)
    endings = tuple(sections()["shades"]["telling_endings"].split("|"))
    return len(word) < len(short) or not (is_other or word.endswith(endings))


def _is_a_word(short: str) -> bool:
    """ "Penalty" is not about the pens."""
    return short in every_word() and short not in sections()["short_words"]


def runs_together(header: str, said: Key) -> bool:
    """`MEASYEAR` for "measurement year", and `SCC` for "somatic cell count"."""
    if not all(word.isalpha() and (word,) not in grammar_words() for word in said):
        return False
    is_initials = len(said) > 2 and header == "".join(word[0] for word in said)
    return is_initials or (len(header) > 2 * len(said) and _splits(header, said))


def _splits(header: str, said: Key) -> bool:
    if len(said) == 1:
        return shortens(header, said[0])
    return any(
        shortens(header[:cut], said[0]) and _splits(header[cut:], said[1:])
        for cut in range(2, len(header) - 1)
    )
