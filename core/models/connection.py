"""One streamed request to a model, behind a blocking call that Stop can cancel."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from pydantic_ai import exceptions as faults
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters

from ..errors import FieldhandError
from ..settings import ModelChoice
from ..tools.calls import Noted
from ..tools.context import Run
from ..tools.looping import started
from . import places, probing
from .keys import VARIABLES, find_key, without_keys
from .local_server import LocalServer

RETRY_SECONDS = (1.0, 3.0, 8.0)
_LONGEST_WAIT = 30.0


class _DroppedError(Exception):
    """The stream ended before the reply did."""


def _model_for(
    choice: ModelChoice, address: str, key: str | None, http: httpx2.AsyncClient
) -> Model:
    # We do the retrying, so that it can be seen and stopped. A key is always passed, or the
    # client would take OpenAI's from the environment and send it to whichever server this is.
    options: dict[str, Any] = {
        "base_url": address,
        "api_key": key or "none",
        "max_retries": 0,
        "http_client": http,
    }
    if choice.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(
            choice.model, provider=AnthropicProvider(anthropic_client=AsyncAnthropic(**options))
        )
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=AsyncOpenAI(**options))
    if choice.provider == "openai":
        return OpenAIResponsesModel(choice.model, provider=provider)
    plain = OpenAIModelProfile(
        supports_json_schema_output=True,
        json_schema_transformer=None,
        openai_supports_strict_tool_definition=False,
        openai_chat_supports_max_completion_tokens=False,
        openai_chat_streaming_requires_finish_reason=True,  # Or half a reply passes for a whole.
    )
    return OpenAIChatModel(places.name_of(choice), provider=provider, profile=plain)


def _checked_address(choice: ModelChoice) -> str:
    address = places.address_of(choice)
    with suppress(httpx2.InvalidURL):
        if (url := httpx2.URL(address)).scheme in ("http", "https") and url.host:
            return address
    raise FieldhandError("The model's address must be a web address, with http:// or https://.")


def _checked_key(choice: ModelChoice) -> str | None:
    key = find_key(account := places.key_account(choice))
    if key is None and account in VARIABLES:
        raise FieldhandError(
            f"There is no key for {account}. Add it in Settings, or set {VARIABLES[account]}."
        )
    if key and not (key.isascii() and key.isprintable()):
        raise FieldhandError("The key has characters that no key has. Enter it again in Settings.")
    return key


def _refuse_if_cut(response: ModelResponse, name: str) -> None:
    # Half of a call can be a valid call: a deletion that has lost its conditions.
    if response.finish_reason == "length":
        raise FieldhandError(
            f"The reply from {name} was cut off at its length limit, so none of it was used."
        )
    if response.finish_reason == "content_filter":
        raise FieldhandError(f"{name} refused to answer.")


class Connection:
    def __init__(self, choice: ModelChoice, run: Run) -> None:
        self.choice, self._server = choice, None
        try:
            with run.budget.paused():
                if choice.provider == "local":
                    run.emit(Noted("Starting the local model", parent=run.parent))
                    self._server = LocalServer(
                        Path(choice.model), choice.server, choice.context_tokens
                    )
                    self._server.wait_until_ready(run.cancel)
                # The keyring, the probe and a client's import can each take seconds.
                self.abilities, self._http, self._model = run.cancel.run(self._open, "connecting")
        except BaseException:
            if self._server:
                self._server.stop()
            raise

    def _open(self) -> tuple[probing.Abilities, httpx2.AsyncClient, Model]:
        if self._server:
            address, key = self._server.address, self._server.key
        else:
            address, key = _checked_address(self.choice), _checked_key(self.choice)
        # A proxy in the environment must not carry off what was meant for this machine.
        http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=10), trust_env=not places.is_loopback(address)
        )
        model = _model_for(self.choice, address, key, http)
        return probing.abilities(self.choice, address, key), http, model

    @property
    def has_own_server(self) -> bool:
        return self._server is not None and self._server.is_running

    @property
    def reply_tokens(self) -> int:
        return min(8192, self.abilities.context_tokens // 8)

    def close(self) -> None:
        started(self._http.aclose())
        if self._server:
            self._server.stop()

    def request(
        self,
        messages: Sequence[ModelMessage],
        parameters: ModelRequestParameters,
        tokens: int,
        run: Run,
        on_text: Callable[[str], object],
    ) -> ModelResponse:
        """Send about `tokens` tokens. `on_text` gets all the text so far, as it grows."""
        run.budget.check_spending(tokens)

        def heard(text: str) -> None:
            if not run.cancel.is_set and run.budget.seconds_left > 0:
                on_text(text)

        for pause in (*RETRY_SECONDS, None):
            began = run.budget.seconds_used
            future = started(self._stream(messages, parameters, heard))
            try:
                response = run.cancel.wait_for(future, max(run.budget.seconds_left, 0))
            except TimeoutError:
                run.budget.check()
                raise
            except (
                faults.AgentRunError,
                faults.UserError,
                httpx2.HTTPError,
                _DroppedError,
            ) as error:
                if self._server:
                    self._server.check_running()
                trouble = _passing_trouble(error)
                if trouble is None or pause is None:
                    raise FieldhandError(self._plainly(error, trouble)) from None
                asked = getattr(error, "retry_after", None)
                pause = min(pause if asked is None else asked, _LONGEST_WAIT)
                on_text("")
                run.emit(
                    Noted(f"The model {trouble}. Trying again in {pause:g} s", parent=run.parent)
                )
                run.cancel.sleep(min(pause, max(run.budget.seconds_left, 0)))
                run.budget.check()
            else:
                self._count(response, tokens, run, run.budget.seconds_used - began)
                _refuse_if_cut(response, places.name_of(self.choice))
                return response
            finally:
                future.cancel()
        raise AssertionError("the last attempt either returns or raises")

    async def _stream(
        self,
        messages: Sequence[ModelMessage],
        parameters: ModelRequestParameters,
        on_text: Callable[[str], object],
    ) -> ModelResponse:
        settings: Any = {"max_tokens": self.reply_tokens}
        if self.choice.provider == "openai":
            settings |= {
                "openai_store": False,
                "openai_include_web_search_sources": self.choice.web_search,
            }
        elif self.choice.provider != "anthropic":
            settings["temperature"] = 0
        text = ""
        async with model_request_stream(
            self._model, messages, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            async for event in stream:
                if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                    on_text(text := text + event.part.content)
                elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                    on_text(text := text + event.delta.content_delta)
            response = stream.get()
        if response.finish_reason in (None, "error"):
            raise _DroppedError
        return response

    def _count(self, response: ModelResponse, guess: int, run: Run, seconds: float) -> None:
        usage, dollars = response.usage, None
        if places.destination(self.choice) or self.choice.provider in ("anthropic", "openai"):
            with suppress(LookupError, AssertionError):
                dollars = float(response.cost().total_price)
            if isinstance(billed := (response.provider_details or {}).get("cost"), int | float):
                dollars = billed
            cost = "cost unknown" if dollars is None else f"${dollars:.4f}"
        else:
            cost = "free"
        tokens = usage.total_tokens or guess  # Not every server says.
        run.budget.tokens_used += tokens
        run.budget.dollars_used += dollars or 0
        about = "" if usage.total_tokens else "about "
        title = f"Asked {places.name_of(self.choice)}: {about}{tokens:,} tokens, {cost}"
        run.emit(
            Noted(
                title,
                {"sent": usage.input_tokens, "written": usage.output_tokens},
                1000 * seconds,
                parent=run.parent,
            )
        )

    def _plainly(self, error: Exception, trouble: str | None) -> str:
        name, status = places.name_of(self.choice), getattr(error, "status_code", None)
        if trouble:
            return f"{name} {trouble}, after {len(RETRY_SECONDS) + 1} tries."
        if status in (401, 403):
            return f"The key for {name} was not accepted. Check it in Settings."
        if isinstance(error, faults.ModelQuotaExceededError):
            return f"The account for {name} has run out of credit."
        if status == 404:
            return f"The server has no model called {name}. Check its name and address in Settings."
        said = without_keys(str(getattr(error, "body", None) or error))
        return f"{name} could not answer: {said[:300]}"


def _passing_trouble(error: Exception) -> str | None:
    """What went wrong, if waiting may mend it."""
    status = getattr(error, "status_code", 0)
    if isinstance(error, faults.ModelQuotaExceededError):
        return None
    if status == 429 or isinstance(error, faults.ModelRateLimitError):
        return "is getting too many requests"
    if status >= 500 or isinstance(error, faults.ModelUnavailableError | faults.ModelServerError):
        return "is out of service"
    is_cut = isinstance(error, faults.ModelConnectionError | httpx2.TransportError | _DroppedError)
    return "could not be reached" if is_cut else None
