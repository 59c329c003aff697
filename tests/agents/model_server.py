"""A stand-in for three model APIs, on loopback. It records every request, which is what reached the model."""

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
        self.next_call = None  # (tool, arguments): the next request that offers tools is answered with this call
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_requests(self):
        taken, self.requests = self.requests, []
        return taken


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(404, "application/json", "{}")

    do_HEAD = do_GET

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        route = self.path.partition("?")[0]
        dialect = {"messages": _anthropic, "responses": _openai, "streamGenerateContent": _google}.get(
            route.replace(":", "/").rpartition("/")[2]
        )
        if dialect is None:
            self._send(200, "application/json", '{"input_tokens": 1, "totalTokens": 1}')
            return
        self.server.requests.append(json.dumps(request, ensure_ascii=False))
        call = None
        if request.get("tools"):
            call, self.server.next_call = self.server.next_call, None
        events = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in dialect(call, f"{next(_serial):012x}")
        )
        self._send(200, "text/event-stream", "".join(events))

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
