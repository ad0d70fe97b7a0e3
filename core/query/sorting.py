"""Sorts a column's rows as people would: blanks last, and P2 before P10."""

import re

import numpy as np

from ..project.values import Values
from ..project.words import compact
from ..words.text import natural_order

_FEW_WORDS = 2000
_AT_A_TIME = 5000
"""So that the window goes on painting between batches."""
_LONGEST_NUMBER = 30
_NUMBER = re.compile(f"[0-9]{{1,{_LONGEST_NUMBER}}}")
_MARK, _LONGEST_KEY = 1, 120


def sorted_rows(values: Values, descending: bool) -> np.ndarray:
    """Blanks come last either way."""
    if values.kind == "text":
        ranks = np.full(len(values.words) + 1, np.nan)
        ranks[_in_natural_order(values.words)] = np.arange(len(values.words))
        keys = ranks[values.data]
    else:
        keys = values.data.astype(float, copy=False)
    return np.argsort(-keys if descending else keys, kind="stable")


def _in_natural_order(words: np.ndarray) -> np.ndarray:
    def plainly(places: list[int]) -> list[int]:
        return sorted(places, key=lambda place: natural_order(words[place]))

    if len(words) <= _FEW_WORDS:
        return np.array(plainly(list(range(len(words)))), dtype=int)
    starts = range(0, len(words), _AT_A_TIME)
    keys = np.concatenate([_keys(words[start : start + _AT_A_TIME]) for start in starts])
    order = np.argsort(keys, kind="stable")
    if keys.itemsize == _LONGEST_KEY:  # Long texts that begin alike are told apart by the rest.
        keys = keys[order]
        for first, end in runs_of(keys[1:] == keys[:-1]).tolist():
            order[first : end + 1] = plainly(order[first : end + 1].tolist())
    return order


def runs_of(mask: np.ndarray) -> np.ndarray:
    """Where each stretch of True begins, and where the next False is."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _keys(words: np.ndarray) -> np.ndarray:
    """Bytes that sort as `natural_order` does: each number is a mark, its length and its digits."""
    words = compact(words)
    if words.dtype.kind == "U" and words.itemsize <= 4 * _LONGEST_NUMBER:
        codes = np.ascontiguousarray(words).view(np.uint32).reshape(len(words), -1)
        if codes.max() < 128:
            return _ascii_keys(codes.astype(np.uint8))

    def marked(number: re.Match[str]) -> str:
        digits = number[0].lstrip("0")
        return f"{_MARK:c}{len(digits) + 1:c}{digits}"

    texts = (_NUMBER.sub(marked, word.casefold()) for word in words.tolist())
    return np.array([text.encode(errors="replace")[:_LONGEST_KEY] for text in texts])


def _ascii_keys(codes: np.ndarray) -> np.ndarray:
    count, width = codes.shape
    keys = np.zeros(count * (3 * width + 1), np.uint8)
    starts = np.arange(count) * (3 * width + 1)
    at, length_at = starts.copy(), starts.copy()
    was_digit = np.zeros(count, bool)
    for code in codes.T:
        is_digit = (code >= ord("0")) & (code <= ord("9"))
        begun = np.flatnonzero(is_digit & ~was_digit)
        keys[at[begun]], keys[at[begun] + 1] = _MARK, 1
        length_at[begun] = at[begun] + 1
        at[begun] += 2
        is_kept = (code > 0) & ~((code == ord("0")) & (at == length_at + 1))
        keys[length_at[is_digit & is_kept]] += 1
        keys[at] = np.where((code >= ord("A")) & (code <= ord("Z")), code | 32, code) * is_kept
        at += is_kept
        was_digit = is_digit
    longest = max(int((at - starts).max()), 1)
    return np.ascontiguousarray(keys.reshape(count, -1)[:, :longest]).view(f"S{longest}").ravel()
