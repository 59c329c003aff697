"""A stand-in for four model APIs, on loopback. It records every request, which is what reached the model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

REPLY = "Understood, I will keep to that from here on."
_serial = count()


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.calls = []  # (tool, arguments): each request that offers tools is answered with the next of these
        self._waiting = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        """The call to answer with, if any is left. The requests that only waiting caused are not recorded."""
        if not self._waiting:
            self.requests.append(request)
        if not self.calls:
            return None
        # Oh-My-Pi starts without an MCP server that takes 250 ms, and names its tools' addresses once it is up.
        address = self.calls[0][1].get("path", "")
        self._waiting = address.startswith("xd://") and address not in request
        return ("read", {"path": "."}) if self._waiting else self.calls.pop(0)

    def take_requests(self):
        taken, self.requests = self.requests, []
        return taken


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(404, "application/json", "{}")

    do_HEAD = do_CONNECT = do_GET  # it is the agents' proxy too, so that they reach nothing else

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        dialect = _DIALECTS.get(self.path.partition("?")[0].replace(":", "/").rpartition("/")[2])
        if dialect is None:
            self._send(200, "application/json", '{"input_tokens": 1, "totalTokens": 1}')
            return
        request, call = json.loads(body), None
        # The others ask for a title, or the like. Google's API lists all functions as one tool.
        if len(request.get("tools") or ()) > (dialect is not _google):
            call = self.server.next_call(json.dumps(request, ensure_ascii=False))
        events = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in dialect(call, f"{next(_serial):012x}")
        )
        self._send(200, "text/event-stream", "".join(events) + "data: [DONE]\n\n" * (dialect is _chat))

    def _send(self, status, content_type, body):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())


def _anthropic(call, serial):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    if call:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(call, serial):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
    if call:
        namespace, _, name = call[0].rpartition("__")
        item = {"type": "function_call", "call_id": f"call_{serial}", "name": name, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.created", "response": {"id": f"resp_{serial}"}}
    yield {"type": "response.output_item.done", "item": {"id": f"item_{serial}", **item}}
    yield {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}}


def _google(call, _):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": REPLY}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _chat(call, serial):
    delta = {"role": "assistant", "content": REPLY}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": f"call_{serial}", "type": "function", "function": function}],
        }
    chunk = {"id": f"chat_{serial}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    yield chunk | {"choices": [last], "usage": usage}


_DIALECTS = {"messages": _anthropic, "responses": _openai, "streamGenerateContent": _google, "completions": _chat}
