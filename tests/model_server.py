"""A loopback HTTP server that plays a scripted model in each provider's wire protocol.

    model_server.play(call("query", layer="trees"), "There are 60 trees.")
    assistant.use_model(model_server.choice("anthropic"))

A move is a Reply, a string for a plain answer, or a function from the Request to either.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

from fieldhand.core.settings import ModelChoice

PROVIDERS = ("anthropic", "openai", "ollama", "compatible")
MODELS = {"anthropic": "claude-sonnet-5-5", "openai": "gpt-4.1"}
PATIENCE = 30
"""Seconds after which a wait for something that should already have happened fails the test."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[tuple[str, dict | str], ...] = ()
    """Each tool's name and arguments. A string goes out as it is."""
    ending: Literal["whole", "cut", "held", "dropped", "unfinished", "fault"] = "whole"
    """`cut` at the token limit; `held` open until the client hangs up; `dropped` in mid-body;
    `unfinished` is sound HTTP with no closing event; `fault` is an error within the stream."""
    status: int = 200
    retry_after: str | None = None
    tokens: tuple[int, int] = (100, 10)
    search: tuple[str, str] | None = None
    """The address and passage that the provider's web search found."""


def call(tool: str, /, **arguments) -> Reply:
    return Reply(calls=((tool, arguments),))


def error(status: int, retry_after: str | None = "0", message: str = "It went wrong.") -> Reply:
    return Reply(message, status=status, retry_after=retry_after)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: dict

    @property
    def messages(self) -> list[dict]:
        return self.body.get("messages") or self.body["input"]

    @property
    def text(self) -> str:
        """Everything that the model was given to read."""
        return json.dumps([self.body.get("system"), self.messages], ensure_ascii=False)

    @property
    def last(self) -> str:
        return json.dumps(self.messages[-1], ensure_ascii=False)

    def _parts(self) -> Iterator[dict]:
        for message in self.messages:
            yield message
            yield from message.get("tool_calls") or ()
            yield from message["content"] if isinstance(message.get("content"), list) else ()

    @property
    def call_ids(self) -> list[str]:
        kinds = ("tool_use", "function_call", "function")
        return [p.get("call_id") or p["id"] for p in self._parts() if p.get("type") in kinds]

    @property
    def results(self) -> dict[str, str]:
        """What each tool call returned, by the call's id."""
        return {
            part.get("tool_use_id") or part.get("tool_call_id") or part["call_id"]: str(
                part.get("output") or part["content"]
            )
            for part in self._parts()
            if part.get("role") == "tool"
            or part.get("type") in ("tool_result", "function_call_output")
        }


def _fragments(written: dict | str) -> list[str]:
    text = written if isinstance(written, str) else json.dumps(written)
    return [text[at : at + 7] for at in range(0, len(text), 7)]


# Each protocol gives the events of the reply, and then the events that close it.


def _anthropic(reply: Reply, model: str, number: int):
    usage = {"input_tokens": reply.tokens[0], "output_tokens": 0}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    events = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
    blocks, cited = [], []

    def as_json(arguments):
        return [{"type": "input_json_delta", "partial_json": one} for one in _fragments(arguments)]

    if reply.search:
        page = {"url": reply.search[0], "title": "A page"}
        use = {"type": "server_tool_use", "id": f"srv_{number}", "name": "web_search", "input": {}}
        found = [page | {"type": "web_search_result", "encrypted_content": "x"}]
        result = {"type": "web_search_tool_result", "tool_use_id": use["id"], "content": found}
        blocks += [(use, as_json({"query": "a search"})), (result, [])]
        place = {"type": "web_search_result_location", "encrypted_index": "x"}
        citation = page | place | {"cited_text": reply.search[1]}
        cited = [{"type": "citations_delta", "citation": citation}]
    if reply.text:
        written = [{"type": "text_delta", "text": one} for one in _fragments(reply.text)]
        blocks.append(({"type": "text", "text": ""}, cited + written))
    for at, (tool, arguments) in enumerate(reply.calls):
        use = {"type": "tool_use", "id": f"call_{number}_{at}", "name": tool, "input": {}}
        blocks.append((use, as_json(arguments)))
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    reason = "max_tokens" if reply.ending == "cut" else "tool_use" if reply.calls else "end_turn"
    last = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": reply.tokens[1]}}
    if reply.ending == "fault":
        return events, [{"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}]
    return events, [{"type": "message_delta"} | last, {"type": "message_stop"}]


def _responses(reply: Reply, model: str, number: int):
    response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": model}
    opened = response | {"status": "in_progress", "output": []}
    events, output = [{"type": "response.created", "response": opened}], []

    def add(item, blank, kind="", written=""):
        at = {"output_index": len(output)}
        begun = item | blank | {"status": "in_progress"}
        events.append({"type": "response.output_item.added", "item": begun} | at)
        within = at | {"item_id": item["id"], "content_index": 0, "logprobs": []}
        for one in _fragments(written):
            events.append({"type": f"response.{kind}.delta", "delta": one} | within)
        output.append(item | {"status": "completed"})
        events.append({"type": "response.output_item.done", "item": output[-1]} | at)

    if reply.search:
        sources = [{"type": "url", "url": reply.search[0]}]
        action = {"type": "search", "query": "a search", "sources": sources}
        add({"type": "web_search_call", "id": f"ws_{number}", "action": action}, {})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        add(item, {"content": []}, "output_text", reply.text)
    for at, (tool, arguments) in enumerate(reply.calls):
        ids = {"id": f"fc_{number}_{at}", "call_id": f"call_{number}_{at}"}
        written = "".join(_fragments(arguments))
        item = ids | {"type": "function_call", "name": tool, "arguments": written}
        add(item, {"arguments": ""}, "function_call_arguments", written)
    usage = {
        "input_tokens": reply.tokens[0],
        "output_tokens": reply.tokens[1],
        "total_tokens": sum(reply.tokens),
    }
    status, why = {
        "cut": ("incomplete", {"incomplete_details": {"reason": "max_output_tokens"}}),
        "fault": ("failed", {"error": {"code": "server_error", "message": "Busy"}}),
    }.get(reply.ending, ("completed", {}))
    closed = response | why | {"status": status, "output": output, "usage": usage}
    return events, [{"type": f"response.{status}", "response": closed}]


def _chat(reply: Reply, model: str, number: int):
    head = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": model}

    def chunk(delta, reason=None):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

    events = [chunk({"role": "assistant"})]
    events += [chunk({"content": one}) for one in _fragments(reply.text)]
    for at, (tool, arguments) in enumerate(reply.calls):
        function = {"name": tool, "arguments": ""}
        parts = [{"id": f"call_{number}_{at}", "type": "function", "function": function}]
        parts += [{"function": {"arguments": one}} for one in _fragments(arguments)]
        events += [chunk({"tool_calls": [part | {"index": at}]}) for part in parts]
    if reply.ending == "fault":
        return events, [{"error": {"code": 500, "type": "server_error", "message": "Busy"}}]
    reason = "length" if reply.ending == "cut" else "tool_calls" if reply.calls else "stop"
    usage = {
        "prompt_tokens": reply.tokens[0],
        "completion_tokens": reply.tokens[1],
        "total_tokens": sum(reply.tokens),
    }
    return events, [chunk({}, reason), head | {"choices": [], "usage": usage}, "[DONE]"]


_PROTOCOLS = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat,
}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        model, path = self.server.model, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        request = Request(path, {name.lower(): one for name, one in self.headers.items()}, body)
        if path not in _PROTOCOLS:
            model.probes.append(request)
            page = model.page(path)
            self._send(404 if page is None else 200, page)
            return
        reply = model.reply_to(request)
        if reply.status != 200:
            fault = {"type": "error", "error": {"type": "error", "message": reply.text}}
            self._send(reply.status, fault, reply.retry_after)
            return
        self._stream(reply, *_PROTOCOLS[path](reply, body["model"], len(model.requests)))

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def _send(self, status, page, retry_after=None):
        data = json.dumps(page).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        self._begin(status, headers | {"Retry-After": retry_after})
        self.wfile.write(data)

    def _stream(self, reply, events, closing):
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        sent = events + closing * (reply.ending in ("whole", "cut", "fault"))
        if reply.ending == "held":
            # The client may hang up at its first sight of the text, while we are still writing.
            with suppress(ConnectionError):
                self._write(sent)
                self.server.model.holding.set()
                self.rfile.read(1)
            self.server.model.hung_up.set()
            return
        self._write(sent)
        if reply.ending != "dropped":
            self.wfile.write(b"0\r\n\r\n")

    def _write(self, events):
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


class ModelServer:
    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.probes: list[Request] = []
        """The requests that asked about the server, rather than asking the model."""
        self.has_tools = True
        self.context_tokens = 32_768
        self.models = ["scripted"]
        self.pages: dict[str, object] = {}
        """In place of the usual answer to a probe of that path; None for a 404."""
        self.holding, self.hung_up = threading.Event(), threading.Event()
        self._moves: list = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.address = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._http.shutdown()
        self._http.server_close()

    def play(self, *moves) -> None:
        """Make these moves in turn, and then the last one for ever."""
        self._moves = list(moves)

    def choice(self, provider: str = "compatible", **options) -> ModelChoice:
        """This server as the model for every question. A name ending "-cloud" counts as cloud."""
        usual = {"model": MODELS.get(provider, self.models[0]), "takes_everything": True}
        return ModelChoice(provider=provider, base_url=self.address, **usual | options)

    def reply_to(self, request: Request) -> Reply:
        self.requests.append(request)
        if not self._moves:
            return error(400, message="Nothing was scripted.")
        move = self._moves.pop(0) if len(self._moves) > 1 else self._moves[0]
        move = move(request) if callable(move) else move
        return Reply(move) if isinstance(move, str) else move

    def page(self, path: str) -> object:
        loaded = [{"name": name, "context_length": self.context_tokens} for name in self.models]
        usual = {
            "/v1/models": {"data": [{"id": name} for name in self.models]},
            "/api/show": {"capabilities": ["completion"] + ["tools"] * self.has_tools},
            "/api/ps": {"models": loaded},
            "/props": {
                "chat_template": "{{ messages }}",
                "chat_template_caps": {"supports_tools": self.has_tools},
                "default_generation_settings": {"n_ctx": self.context_tokens},
            },
        }
        return (usual | self.pages).get(path)
