"""Which tools a model is shown. Beyond a few added ones, it looks up the schemas that it needs.

The list that it is sent never changes within a conversation, which some providers would reject.
So a tool that it has found is called through `use_tool`, and that works with any of them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..errors import FieldhandError
from ..tools.capping import size
from ..tools.context import Run
from ..tools.tool import Tool, tool
from ..words.text import listed, name_words, stem
from . import prompting
from .dialects import Wanted

MOST_SHOWN_WHOLE = 5
MOST_TOKENS_SHOWN_WHOLE = 800
_MOST_FOUND = 3
_MOST_CHARACTERS_FOUND = 12_000
_MOST_NAMED = 40


def _described(one: Tool) -> dict[str, Any]:
    return {
        "name": one.name,
        "description": one.description,
        "arguments": prompting.offered_schema(one),
    }


def _stems(text: str) -> set[str]:
    return {stem(word) for word in name_words(text) if len(word) > 2}


def _ranked(tools: Sequence[Tool], words: str) -> list[Tool]:
    """A word counts for more in a name, and for less the more tools share it."""
    named = [_stems(one.name) for one in tools]
    told = [_stems(one.description) | name for one, name in zip(tools, named, strict=True)]
    weights = {word: 1 / max(sum(word in one for one in told), 1) for word in _stems(words)}
    scores = [
        sum(weight * ((word in said) + 2 * (word in name)) for word, weight in weights.items())
        for name, said in zip(named, told, strict=True)
    ]
    return [tools[at] for at in sorted(range(len(tools)), key=lambda at: -scores[at]) if scores[at]]


def _finder(added: Sequence[Tool]) -> Tool:
    @tool("Looking for a tool")
    def find_tools(run: Run, words: str) -> dict[str, Any]:
        """Find more tools, and their arguments, by what they do."""
        found = [_described(one) for one in _ranked(added, words[:300])[:_MOST_FOUND]]
        if not found:
            names = listed((one.name for one in added), most=_MOST_NAMED)
            raise FieldhandError(f"No tool matches those words. There are: {names}.")
        while len(found) > 1 and size(found) > _MOST_CHARACTERS_FOUND - 500:
            found.pop()
        return {"summary": f"Found {listed(one['name'] for one in found)}", "tools": found}

    sources = listed(dict.fromkeys(one.source for one in added if one.source), most=8)
    return replace(
        find_tools,
        description=find_tools.description + f" They come from: {sources}." * bool(sources),
        most_characters=_MOST_CHARACTERS_FOUND,
    )


@tool("Calling a tool")
def use_tool(run: Run, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Call a tool that find_tools gave."""
    raise FieldhandError("use_tool cannot call itself.")  # Any other call was unwrapped.


class Offer:
    def __init__(self, own: Sequence[Tool], added: Sequence[Tool] = ()) -> None:
        self._is_searched = len(added) > MOST_SHOWN_WHOLE or (
            prompting.tokens_in(prompting.compact(list(map(_described, added))))
            > MOST_TOKENS_SHOWN_WHOLE
        )
        searching = (_finder(added), use_tool) if self._is_searched else ()
        self.shown = (*own, *(searching or added))
        self.runnable = (*own, *searching, *added)

    def unwrapped(self, wanted: Wanted) -> tuple[str, dict[str, Any]]:
        """The tool that a well-formed call is really for, and its arguments."""
        given = wanted.arguments or {}
        name, inner = given.get("name"), given.get("arguments", {})
        is_wrapped = wanted.tool == use_tool.name and set(given) <= {"name", "arguments"}
        if self._is_searched and is_wrapped and isinstance(name, str) and isinstance(inner, dict):
            return name, inner
        return wanted.tool, given
