"""The Messages API as Claude Code speaks it: reading a request, and streaming a reply."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ToolCall:
    name: str
    input: dict[str, Any]


@dataclass(frozen=True)
class ModelRequest:
    """One request's body. Of its headers, which carry the credential, only the agent's id is kept."""

    body: dict[str, Any]
    agent_id: str | None = None

    @property
    def model(self) -> str:
        return str(self.body.get("model", ""))

    @property
    def system(self) -> str:
        return "\n\n".join(texts(self.body.get("system", "")))

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body.get("messages", ()))

    @property
    def context(self) -> list[str]:
        """Each piece of text in the messages: instructions, notices, lists and the task."""
        return [text for message in self.messages for text in texts(message["content"])]

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", ())]

    @property
    def is_side_request(self) -> bool:
        """Whether it only asks for a verdict, as a hook of type `prompt` does."""
        return not self.tools and "format" in self.body.get("output_config", ())

    @property
    def results(self) -> list[str]:
        """What the tools returned since the model last spoke."""
        return ["\n".join(texts([block])) for block in self._result_blocks()]

    @property
    def failure(self) -> str:
        """The error among those results, if there is one."""
        return "\n".join(texts([block for block in self._result_blocks() if block.get("is_error")]))

    def _result_blocks(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for message in self.messages:
            if message["role"] == "assistant":
                found = []
            elif not isinstance(message["content"], str):
                found += (block for block in message["content"] if block["type"] == "tool_result")
        return found


def texts(content: str | list[dict[str, Any]]) -> Iterator[str]:
    """Each piece of text in a message's content, tool results included."""
    if isinstance(content, str):
        yield content
        return
    for block in content:
        if block["type"] == "text":
            yield block["text"]
        elif block["type"] == "tool_result":
            yield from texts(block.get("content", []))


def stream(parts: Sequence[str | ToolCall], model: str, input_tokens: int = 1) -> bytes:
    """The server-sent events of one reply."""
    usage = {"input_tokens": input_tokens, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": model, "content": []}
    reason = "tool_use" if any(isinstance(part, ToolCall) for part in parts) else "end_turn"
    events = [
        {"type": "message_start", "message": {**message, "usage": usage}},
        *(event for index, part in enumerate(parts) for event in _block_events(index, part)),
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _block_events(index: int, part: str | ToolCall) -> list[dict[str, Any]]:
    block: dict[str, Any]
    if isinstance(part, ToolCall):
        block = {"type": "tool_use", "id": _id("toolu"), "name": part.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(part.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
    return [
        {"type": "content_block_start", "index": index, "content_block": block},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


def _id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(12).hex()}"
