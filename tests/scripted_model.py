"""A model that says what a test tells it to, in the dialect of each agent and of chat endpoints.

The real agent programs run against it with a throw-away home, none of our own variables, and a
network that holds nothing but this model.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8642  # Always free, as each program gets a network of its own.
URL = f"http://127.0.0.1:{PORT}"
UNSHARE = ["unshare", "--map-root-user", "--net"]


@dataclass
class ToolCall:
    name: str
    arguments: dict


@dataclass
class Status:
    code: int
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class ScriptedModel:
    """Gives its replies in order, and then the last for ever.

    A reply is a text, a ToolCall, a Status, a dict to send as it is, or a function that takes the
    Request and returns one of those.
    """

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []  # Those that asked the model something.
        self.probes = []  # All others.
        self._lock = threading.Lock()

    def next_reply(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            return reply(request) if callable(reply) else reply

    @property
    def heard(self):
        """All that was sent, as one text."""
        return json.dumps([request.body for request in self.requests], ensure_ascii=False)

    @contextmanager
    def serving(self, listener=None):
        """Listens on loopback, and yields the address."""
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler, not listener) as server:
            if listener:
                server.socket.close()
                server.socket = listener
            server.model = self
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.socket.getsockname()[1]}"
            finally:
                server.shutdown()

    def run(self, argv, *, cwd, env, stdin="", timeout=300):
        """Runs a program that can reach only this model, at URL. It gets no variable but `env`."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = subprocess.Popen(
                [*UNSHARE, sys.executable, "-I", __file__, str(theirs.fileno()), *map(str, argv)],
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
            theirs.close()
            descriptors = socket.recv_fds(ours, 1, 1)[1]
        assert descriptors, process.communicate()[1]
        with self.serving(socket.socket(fileno=descriptors[0])):
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except BaseException:
                os.killpg(process.pid, 9)
                raise
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)


def can_isolate():
    try:
        return subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def signed_in(home):
    """Sets Claude Code, Codex and Gemini CLI up in `home`, and returns all their variables."""
    files = {
        ".codex/config.toml": 'model = "gpt-5.5"\nmodel_provider = "scripted"\n'
        "check_for_update_on_startup = false\n[analytics]\nenabled = false\n"
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{URL}/v1"\n'
        'wire_api = "responses"\nrequest_max_retries = 0\nstream_max_retries = 0\n',
        ".gemini/settings.json": json.dumps(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False, "maxAttempts": 1},
                "model": {"name": "gemini-2.5-pro"},
            }
        ),
    }
    for name, text in files.items():
        Path(home, name).parent.mkdir(parents=True, exist_ok=True)
        Path(home, name).write_text(text)
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": "scripted",
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.model.probes.append(Request(self.path, dict(self.headers), {}))
        self._send(404, "application/json", "{}")

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), body)
        model = self.server.model
        ending = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if ending not in _DIALECTS:
            model.probes.append(request)
            return self._send(404, "application/json", "{}")
        reply = model.next_reply(request)
        if isinstance(reply, Status):
            error = {"code": reply.code, "type": "api_error", "message": f"scripted {reply.code}"}
            text = json.dumps({"type": "error", "error": error})
            return self._send(reply.code, "application/json", text, reply.headers)
        answer = reply
        if not isinstance(reply, dict):
            answer = _DIALECTS[ending](reply, f"call_{len(model.requests)}")
        if isinstance(answer, dict):
            return self._send(200, "application/json", json.dumps(answer))
        return self._send(200, "text/event-stream", "".join(map(_event, answer)))

    def _send(self, code, kind, text, headers=()):
        self.send_response(code)
        for name, value in {"Content-Type": kind, **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _anthropic(reply, call_id):
    if isinstance(reply, ToolCall):
        block = {"type": "tool_use", "id": call_id, "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        stop = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
        stop = "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": {**message, "model": "scripted", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(reply, call_id):
    if not isinstance(reply, ToolCall):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(reply.arguments, str):  # A tool that takes free text, such as apply_patch.
        item = {"type": "custom_tool_call", "name": reply.name, "call_id": call_id}
        item["input"] = reply.arguments
    else:
        item = {"type": "function_call", "name": reply.name, "call_id": call_id}
        item["arguments"] = json.dumps(reply.arguments)
    response = {"id": f"resp_{call_id}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(reply, _):
    part = {"text": reply}
    if isinstance(reply, ToolCall):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _chat(reply, _):
    return {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}


_DIALECTS = {
    "messages": _anthropic,
    "responses": _responses,
    "generateContent": _gemini,
    "streamGenerateContent": lambda reply, call_id: [_gemini(reply, call_id)],
    "completions": _chat,
}


def _start_in_new_network(descriptor, argv):
    """Brings loopback up, hands a listening socket to the test, and becomes the program."""
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))
    listener = socket.create_server(("127.0.0.1", PORT))
    with listener, socket.socket(fileno=descriptor) as test:
        socket.send_fds(test, [b"!"], [listener.fileno()])
    os.execvp(argv[0], argv)


if __name__ == "__main__":
    _start_in_new_network(int(sys.argv[1]), sys.argv[2:])
