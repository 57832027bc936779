"""Judges model requests by the vendors' own SDK types.

Reads one {"kind", "body"} object per line, and prints for each "ok" or what is wrong with it.
`cargo test -p recado-models` feeds it.
"""

import json
import sys
import warnings
from collections.abc import Callable, Iterator

from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai import types as gemini
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel


class GenerateContent(BaseModel):
    """Google's SDK has a type for each field of the body, but none for the whole."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    contents: list[gemini.Content]
    generation_config: gemini.GenerationConfig
    system_instruction: gemini.Content | None = None
    tools: list[gemini.Tool] = []
    store: bool | None = None


class Messages(MessageCreateParamsNonStreaming, total=False):
    """The SDK speaks a later API version than Recado's 2023-06-01, one without sampling settings."""

    temperature: float
    top_p: float


def settle(value: object) -> object:
    """Pydantic checks an `Iterable` field only as it is read, so read them all."""
    if isinstance(value, dict):
        return {key: settle(item) for key, item in value.items()}
    if isinstance(value, list | Iterator):
        return [settle(item) for item in value]
    return value


def typed_dict(params: type) -> Callable[[object], object]:
    adapter: TypeAdapter[object] = TypeAdapter(params)

    def check(body: object) -> object:
        # A TypedDict drops the keys that it does not know.
        if settle(adapter.validate_python(body)) != body:
            raise ValueError("it has fields that the SDK does not know")
        return body

    return check


def main() -> None:
    checks: dict[str, Callable[[object], object]] = {
        "openai": typed_dict(CompletionCreateParamsNonStreaming),
        "openai_responses": typed_dict(ResponseCreateParamsNonStreaming),
        "anthropic": typed_dict(Messages),
        "gemini": lambda body: GenerateContent.model_validate_json(json.dumps(body)),
    }
    # Google's enums only warn of a value that they do not have.
    warnings.simplefilter("error", UserWarning)
    for line in sys.stdin:
        case = json.loads(line)
        try:
            checks[case["kind"]](case["body"])
            print("ok")
        except (ValidationError, ValueError, UserWarning) as problem:
            print(" ".join(str(problem).split())[:2000])


if __name__ == "__main__":
    main()
