"""Checks each figure and quotation in a model's answer against what the tools found."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..lexicon.vocabulary import phrases, sections, tokens, unit_words
from ..library import citing
from ..query.result import Result
from ..tools.analysing import analyse, literals
from ..tools.calls import Step
from ..tools.capping import MOST_ROWS
from ..words import units
from ..words.numbers import read_number
from ..words.text import fold, singular
from .conversation import Turn

_QUOTATION = re.compile(r"“([^”]+)”|\"([^\"]+)\"|(?<!\w)['‘](.+?)['’](?!\w)")
_LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)]\s", re.MULTILINE)
_OPERAND = re.compile(r"(?<![\w.])\.?\d(?:[eE][-+]|,(?=\d{3})|[\w.])*")
_OF_A_DATE = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|[ap]\.?m\.?|st|nd|rd|th|o.clock"
)
_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELT = re.compile(rf"\b({'|'.join(_TENS)})(?:[- ]({'|'.join(_ONES)}))?\b", re.IGNORECASE)
_SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "million": 10**6, "billion": 10**9}
_YEARS = range(1900, 2200)
_SHORTEST_QUOTATION = 4
# What a sum may bring in by itself: small counts, and the factors between units.
_CONSTANTS = {*range(13), 24, 30, 60, 100, 365, 1000, 10_000, 40_000, 1_000_000}


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str | None = None
    text: str = ""
    leeway: float = 0
    """Half of its last written digit: what rounding could have moved it by."""
    in_date: bool = False
    """The 30 of 30 June, which is no evidence of 30 trees."""


def _leeway(written: str) -> float:
    whole, _, fraction = written.replace(",", "").lstrip("-").partition(".")
    if fraction:
        return 0.5 * 10 ** -len(fraction)
    # "About 1,200" may round 1,234; but a lone digit and zeros, as in 100, is too loose a match.
    zeros = len(whole) - len(whole.rstrip("0"))
    return 0.5 * 10 ** max(min(zeros, len(whole) - 2), 0)


def _unit_after(words: list[str]) -> tuple[str | None, int]:
    for size in (3, 2, 1):
        key = tuple(map(singular, words[:size]))
        symbol = unit_words().get(key) or (units.symbol_for("".join(key)) if "/" in key else None)
        if (
            len(key) == size
            and symbol
            and key != ("in",)
            and key[-1] != "/"
            and symbol in units.known()
        ):
            return (None, 0) if words[size : size + 1] in (["/"], ["per"]) else (symbol, size)
    return None, 0


def figures_in(text: str) -> Iterator[Figure]:
    text = _LIST_NUMBER.sub(" ", text).replace('"', " ").replace("“", " ")
    for tens in _SPELT.finditer(text):
        ones = _ONES.index(tens[2].lower()) + 1 if tens[2] else 0
        yield Figure(10 * _TENS.index(tens[1].lower()) + 20 + ones, None, tens[0], 0.5)
    text = _SPELT.sub(" ", text)
    found, spelt = tokens(text), phrases(sections()["numbers"]["words"])
    words = [*(one.word for one in found), ""]
    for at, token in enumerate(found):
        number = read_number(token.word)
        if number is None and (token.word,) in spelt[2:]:  # "One" is more often a pronoun.
            number = spelt.index((token.word,))
        if number is not None:
            scale = _SCALES.get(words[at + 1], 1)
            last = at + (scale > 1)
            unit, size = _unit_after(words[last + 1 : min(last + 5, len(found))])
            leeway = scale * _leeway(token.word if token.word[-1].isdigit() else "1")
            beside = words[max(at - 1, 0) : at + 2]
            in_date = not unit and number % 1 == 0 and any(map(_OF_A_DATE.fullmatch, beside))
            said = text[token.start : found[last + size].end]
            yield Figure(scale * number, unit, said, leeway, in_date)
        elif token.word[0].isdigit() and not token.word.isalnum():  # A date or a time.
            for part in re.findall(r"[0-9]+", token.word):
                yield Figure(int(part), text=token.word, in_date=True)


def _squeezed(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


@dataclass
class Evidence:
    figures: list[Figure] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def add_text(self, text: str) -> None:
        self.texts.append(_squeezed(text))
        self.figures += figures_in(text)

    def add_turn(self, turn: Turn) -> None:
        """An error is no evidence, since it only echoes what the model sent."""
        self.add_text(turn.question)
        for step in turn.steps:
            if step.result and step.call.tool == analyse.name:
                self._add_program(step.result, step)
            elif step.result:
                self.add_result(step.result)
            elif step.change or step.status == "ok":
                self.add_text(json.dumps(step.data, ensure_ascii=False, default=str, indent=1))
        for result in turn.answer.results if turn.answer and not turn.steps else ():
            self.add_result(result)  # A reopened conversation has no steps.

    def _add_program(self, result: Result, step: Step) -> None:
        """A figure that the model typed into its program is no finding, whatever comes back."""
        typed = literals(step.call.arguments["program"])
        looked_up = [one.result for one in step.within if one.result]
        in_texts = (figures_in(one) for one in typed if isinstance(one, str))
        numbers = {one for one in typed if isinstance(one, int | float)}
        numbers |= {figure.value for one in in_texts for figure in one}
        if not looked_up and not self._is_founded(" ".join(map(str, numbers))):
            return
        for one in looked_up:
            self.add_result(one)
        given = Evidence()
        given.add_result(result)
        self.figures += [one for one in given.figures if one.value not in numbers - _CONSTANTS]
        wording = [_squeezed(one) for one in typed if isinstance(one, str)]
        sayings = [one for one in wording if len(one.split()) >= _SHORTEST_QUOTATION]
        self.texts += [text for text in given.texts if not any(one in text for one in sayings)]

    def _is_founded(self, expression: str) -> bool:
        """Whether a sum starts from known figures, and brings in nothing but constants."""
        written = [one.replace(",", "") for one in _OPERAND.findall(expression)]
        try:
            given = [Figure(float(one), leeway=_leeway(one) * ("." in one)) for one in written]
        except ValueError:
            return False
        unknown = [one for one in given if not self.bears_out(one)]
        return len(unknown) < len(given) and all(one.value in _CONSTANTS for one in unknown)

    def add_result(self, result: Result, with_citations: bool = True) -> None:
        is_sum = result.query is None and result.headline.startswith(f"{result.reading} = ")
        if is_sum and not self._is_founded(result.reading):
            return
        self.add_text(" ".join([result.headline, *result.basis, *result.cautions]))
        for citation in result.citations if with_citations else ():
            self.add_text(f"{citing.source(citation)} {citation.quote}")
        if result.value is not None:
            self.figures.append(Figure(result.value, result.unit))
        self.figures += [Figure(result.row_count)] * (result.row_count > 1)
        for column in result.columns:
            for cell in column.values.cells(slice(MOST_ROWS)):
                if isinstance(cell, str):
                    self.add_text(cell)
                elif cell is not None:
                    self.figures.append(Figure(cell, column.unit))

    def bears_out(self, said: Figure) -> bool:
        for known in self.figures:
            if known.in_date and not (said.in_date or said.value in _YEARS):
                continue
            value = float(known.value)
            if said.unit and known.unit and known.unit in units.known():
                if not units.comparable(said.unit, known.unit):
                    continue
                value = units.convert(value, known.unit, said.unit)
            # "Fell by 0.3" reports a result of -0.3.
            if min(abs(value - said.value), abs(abs(value) - said.value)) <= said.leeway * (
                1 + 1e-9
            ):
                return True
        return False

    def unsupported(self, answer: str) -> list[str]:
        found = [one.text for one in figures_in(answer) if not self.bears_out(one)]
        known = {word for text in self.texts for word in text.split()}
        names = re.findall(r"\b[A-Za-z]+[0-9]{2,}\w*", answer)
        found += [name for name in names if fold(name) not in known]
        for quotation in map("".join, _QUOTATION.findall(answer)):
            words = _squeezed(quotation)
            if len(words.split()) >= _SHORTEST_QUOTATION and not any(
                words in text for text in self.texts
            ):
                found.append(quotation)
        return list(dict.fromkeys(found))
