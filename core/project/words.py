"""Holds a column's very many texts, and finds IDs among them, with no Python object for each."""

import numpy as np

from ..words.text import identity

WIDEST = 40
"""Texts no longer than this are kept side by side, in an array of fixed width."""
_AT_A_TIME = 100_000
_MASK = 2**32 - 1
_FACTOR = 16_777_619
_LAST_SPACE, _LAST_ASCII, _ZERO, _LOWER = 32, 127, 48, 32


def compact(words: np.ndarray) -> np.ndarray:
    """As an array of fixed width, where that loses nothing and wastes little."""
    if words.dtype != object or not len(words):
        return words
    parts = []
    for start in range(0, len(words), _AT_A_TIME):
        some = words[start : start + _AT_A_TIME].tolist()
        # Such an array drops a closing NUL.
        if max(map(len, some)) > WIDEST or "\0" in "".join(some):
            return words
        parts.append(np.array(some, dtype=str))
    return np.concatenate(parts)


def fingerprint(word: str) -> int:
    """The same for all the spellings of one ID. It passes over zeros, spaces and case."""
    found = 0
    for code in map(ord, identity(word)):
        if code > _LAST_SPACE and code != _ZERO:
            found = (found * _FACTOR + (code | _LOWER)) & _MASK
    return found


def fingerprints(words: np.ndarray) -> np.ndarray:
    words = compact(words)
    if words.dtype == object:
        return np.fromiter(map(fingerprint, words), np.uint32, len(words))
    found = np.zeros(len(words), np.uint32)
    codes = np.ascontiguousarray(words).view(np.uint32).reshape(len(words), -1)
    for start in range(0, len(words), _AT_A_TIME):
        some, so_far = codes[start : start + _AT_A_TIME], found[start : start + _AT_A_TIME]
        for code in np.ascontiguousarray(some.T):
            counts = (code > _LAST_SPACE) & (code != _ZERO)
            np.copyto(so_far, so_far * np.uint32(_FACTOR) + (code | _LOWER), where=counts)
        if some.max(initial=0) > _LAST_ASCII:  # These may fold to other letters, as ß does to ss.
            for row in start + np.flatnonzero((some > _LAST_ASCII).any(axis=1)):
                found[row] = fingerprint(str(words[row]))
    return found
