"""Web searches that a provider ran on its own servers."""

from collections.abc import Iterator
from typing import Any

from pydantic_ai.messages import ModelResponse, TextPart, WebCitationSource

from ..agent.conversation import Conversation
from ..tools.calls import Noted
from ..tools.context import Run

WEB = "the web"


def _addresses(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (
            [node["url"]] if isinstance(node.get("url"), str) else _addresses(list(node.values()))
        )
    elif isinstance(node, list):
        for child in node:
            yield from _addresses(child)


def note_searches(response: ModelResponse, conversation: Conversation, run: Run) -> list[str]:
    """Put each search in the trace, and return the passages that were cited."""
    cited = [
        source
        for part in response.parts
        if isinstance(part, TextPart)
        for citation in part.citations or ()
        for source in citation.sources
        if isinstance(source, WebCitationSource)
    ]
    for call, returned in response.native_tool_calls:
        sources = list(
            dict.fromkeys([*_addresses(returned.content), *(source.url for source in cited)])
        )
        details = {"search": call.args_as_dict(), "sources": sources}
        run.emit(
            Noted(
                f"Web search, run by the provider: {len(sources)} sources",
                details,
                parent=run.parent,
            )
        )
    if (cited or response.native_tool_calls) and WEB not in conversation.outside_text:
        conversation.outside_text.append(WEB)
    return [text for source in cited for text in (source.url, source.title or "", *source.excerpts)]
