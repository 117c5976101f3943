"""An OpenAI-compatible endpoint on loopback, whose reply is chosen by the output that it is asked to rate."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-secret-1234"
REPLIES = {
    "fenced": 'Here you go:\n```json\n{"rationale": "Fine {really}.", "score": "2"}\n```',
    "prose": "I would say 4.",
    "range": '{"rationale": "Superb.", "score": 11}',
    "cut": '{"rationale": "It is", "score": 3}',
    "echo": json.dumps({"rationale": f"Your key is {KEY}", "score": 1}),
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        output = json.loads(request["messages"][1]["content"])["output"]
        with server.lock:
            server.requests.append(request)
            server.asked.append(output)
            server.active += 1
            server.peak = max(server.peak, server.active)
        time.sleep(1 if output == "slow" and server.failing else 0.02)
        limited = (output == "busy" and server.asked.count("busy") < 2) or (output == "down" and server.failing)
        status = (
            401 if output == "denied" or self.headers["authorization"] != f"Bearer {KEY}" else 429 if limited else 200
        )
        message = {"role": "assistant", "content": REPLIES.get(output, '{"rationale": "Clear.", "score": 4}')}
        choice = {"index": 0, "message": message, "finish_reason": "length" if output == "cut" else "stop"}
        body = (
            {"error": {"message": f"bad key {KEY}"}}
            if status != 200
            else {}
            if output == "hollow"
            else {"choices": [choice]}
        )
        with server.lock:
            server.active -= 1
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "10")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        """Quiet."""


@pytest.fixture
def judge_mock(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(requests=[], asked=[], active=0, peak=0, failing=True, lock=threading.Lock())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SCORELENS_JUDGE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("SCORELENS_JUDGE_MODEL", "mock")
        monkeypatch.setenv("SCORELENS_JUDGE_KEY", KEY)
        yield server
        server.shutdown()
