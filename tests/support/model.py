"""A scripted model for the real Claude Code to talk to. `tests.support.host` shows how to use it."""

import json
import threading
from dataclasses import dataclass

from inquest.host.inspect import messages
from inquest.host.inspect.loopback import Response
from inquest.host.inspect.messages import ToolCall

RATE_LIMIT = object()
STALL = object()

_SUMMARY_REQUEST = "create a detailed summary of the conversation"


def tool(name, /, **input):
    return ToolCall(name, input)


def bash(command, **more):
    return tool("Bash", command=command, description="Run a command", **more)


def agent(name, prompt="Go.", **more):
    return tool("Agent", subagent_type=name, prompt=prompt, description="Delegate", **more)


@dataclass
class Heavy:
    """A reply that reports a nearly full context, so that the host compacts before its next request."""

    reply: object
    tokens: int = 990_000


class Seen(messages.ModelRequest):
    """A request, with the views that tests ask for."""

    @property
    def text(self):
        """All that the model reads, but for the tools' descriptions."""
        return "\n".join([self.system, _text_of(self.messages)])

    @property
    def first(self):
        """What came before the model's first reply."""
        roles = [message["role"] for message in self.messages]
        return _text_of(self.messages[: [*roles, "assistant"].index("assistant")])

    @property
    def latest(self):
        """What came after the model's last reply: the prompt or the tools' results, and notices."""
        roles = [message["role"] for message in reversed(self.messages)]
        return _text_of(self.messages[len(roles) - [*roles, "assistant"].index("assistant") :])

    @property
    def result(self):
        return self.results[-1] if self.results else ""

    @property
    def is_compaction(self):
        return _SUMMARY_REQUEST in self.latest


class Model:
    def __init__(self, script, agents, summary):
        self.seen = []
        self.failures = []
        self.stalled = threading.Event()
        self.released = threading.Event()
        self._main = _player(script)
        self._agents = {marker: _player(each) for marker, each in agents.items()}
        self._summary = summary
        self._lock = threading.Lock()

    def __call__(self, request):
        request = Seen(request.body, request.agent_id)
        try:
            return self._respond(self._reply(request), request)
        except BaseException as failure:  # A script's own assertion, raised again on the test's thread.
            self.failures.append(failure)
            return self._respond("The script failed.", request)

    def _reply(self, request):
        with self._lock:
            self.seen.append(request)
        if request.is_compaction:
            return f"<summary>{self._summary}</summary>"
        if not request.agent_id:
            return self._main(request)
        for where in (request.system, request.first):
            for marker, play in self._agents.items():
                if marker in where:
                    return play(request)
        return None

    def _respond(self, reply, request, tokens=1):
        if isinstance(reply, Heavy):
            return self._respond(reply.reply, request, reply.tokens)
        if reply is STALL:
            self.stalled.set()
            self.released.wait()
            reply = None
        if reply is RATE_LIMIT:
            error = {"type": "error", "error": {"type": "rate_limit_error", "message": "Rate limited."}}
            return Response(json.dumps(error).encode(), 429)
        parts = reply if isinstance(reply, (list, tuple)) else [reply or "Done."]
        return Response(messages.stream(parts, request.model, tokens))


def _player(script):
    if callable(script):
        return script
    replies = iter([script] if isinstance(script, str) else script)

    def play(request):
        reply = next(replies, None)
        return reply(request) if callable(reply) else reply

    return play


def _text_of(some):
    return "\n".join(text for message in some for text in messages.texts(message["content"]))
