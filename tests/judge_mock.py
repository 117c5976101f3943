"""An OpenAI-compatible endpoint on loopback. The output that it is asked to rate chooses the reply, and the model's
name chooses which service it is like:

- reasoner: OpenAI's o-series, which takes neither max_tokens nor a temperature, and spends tokens before it writes;
- claude: Anthropic's compatible endpoint, which refuses a temperature, and answers 529 when it is overloaded;
- gemini: Google's, where hidden reasoning uses up max_tokens and shows only in total_tokens;
- broke: OpenAI's for an account with no credit; limited: Google's, with a quota that is used up;
- small: vLLM's, which refuses a max_tokens that does not fit the model's context;
- ollama: cuts a prompt that does not fit a context of 2,048 tokens to half of that and two more, and says nothing
  (ollama/ollama issue 17427); old-ollama cuts it to the context;
- thinker: writes its reasoning in a field of its own, as Ollama and vLLM do;
- short: OpenAI's refusal of a prompt that does not fit the model's context;
- plain: takes no JSON schema;
- first: prefers whichever output is shown first. The others prefer the longer.

A path under /openai/deployments is Azure's.
"""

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
    "draft": '<think>Perhaps {"score": 5}? No.</think>\n{"rationale": "Wrong.", "score": 1}',
    "only a draft": '<think>Perhaps {"score": 5}?</think> I cannot say.',
    "nested": '{"rationale": "Wrong.", "score": 1, "style": {"score": 5}}',
}


def error(status, message, param=None):
    return status, {"error": {"message": message, "type": "invalid_request_error", "param": param}}


class Handler(BaseHTTPRequestHandler):
    def refusal(self, request, output):
        server, model, is_azure = self.server, request["model"], self.path.startswith("/openai/deployments/")
        if not self.path.partition("?")[0].endswith("/chat/completions") or is_azure != ("api-version=" in self.path):
            return error(404, "Resource not found")
        key = self.headers["api-key"] if is_azure else (self.headers["authorization"] or "").removeprefix("Bearer ")
        if output == "denied" or key != KEY:
            return error(401, f"bad key {KEY}")
        if (output == "busy" and server.asked.count("busy") < 2) or (output == "down" and server.failing):
            return error(429, "Rate limit reached")
        if model == "broke":
            return 429, {"error": {"message": "You exceeded your current quota.", "code": "insufficient_quota"}}
        if model == "limited":
            return 429, [{"error": {"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED"}}]
        if model == "claude" and "temperature" in request:
            return error(400, "`temperature` is deprecated for this model.")
        if output == "overloaded" and server.asked.count(output) < 2:
            return 529, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        if model == "small" and "max_tokens" in request:
            return error(400, "max_tokens=300 cannot be greater than max_model_len=256.")
        if model == "reasoner" and "max_tokens" in request:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.", "max_tokens")
        if model == "reasoner" and request.get("temperature", 1) != 1:
            return error(400, "Unsupported value: 'temperature' does not support 0.", "temperature")
        if model == "short" and len(output) > 2000:
            return error(400, "This model's maximum context length is 512 tokens. Reduce the length of the messages.")
        if (model == "plain" and "response_format" in request) or output == "too long":
            return error(400, "The request is not valid.")
        return None

    def content(self, request, material, output):
        if "notes" in material:
            groups = [{"name": "made up", "description": "It invents a fact.", "notes": [1, 2, 99]}]
            return json.dumps({"groups": [*groups, {"name": "rude", "description": "It is curt.", "notes": [3]}]})
        if "output A" in material:
            longer = "A" if len(material["output A"]) > len(material["output B"]) else "B"
            return json.dumps({"rationale": "Fuller.", "answer": "A" if request["model"] == "first" else longer})
        if '"yes" or "no"' in request["messages"][0]["content"]:
            return json.dumps({"rationale": "Read it.", "answer": "No" if "bad" in output else "yes"})
        score = int(output.split()[1]) if output.startswith("rate ") else 4
        return REPLIES.get(output, json.dumps({"rationale": "Clear.", "score": score}))

    def completion(self, request, material, output):
        model, message = request["model"], {"role": "assistant", "content": self.content(request, material, output)}
        finish = "length" if output == "cut" else "stop"
        if model in ("reasoner", "thinker") and request.get("max_tokens", request.get("max_completion_tokens")) < 1000:
            message, finish = message | {"content": ""} | ({"reasoning": "So"} if model == "thinker" else {}), "length"
        if self.server.failing and output in ("empty", "refused"):
            message |= {"content": None, "refusal": "I cannot help with that." if output == "refused" else None}
        hidden = min(500, request["max_tokens"] - 10) if model == "gemini" else 0
        if 0 < hidden < 500:
            message, finish = message | {"content": '{"rationale": "The answer is'}, "length"
        sent = sum(len(one["content"].encode()) for one in request["messages"]) // 4
        sent = {"ollama": 1026, "old-ollama": 2048}.get(model, sent) if sent > 2048 else sent
        body = {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
        body["usage"] = {"prompt_tokens": sent, "completion_tokens": 10, "total_tokens": sent + 10 + hidden}
        return 200, {} if output == "hollow" else body | {"system_fingerprint": f"fp_{model.removeprefix('old-')}"}

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        material = json.loads(request["messages"][1]["content"])
        output = material.get("output", material.get("output A"))
        output = output if isinstance(output, str) else json.dumps(output)  # a conversation is a list of turns
        with server.lock:
            server.requests.append(request | {"headers": dict(self.headers), "path": self.path})
            server.asked.append(output)
            server.active += 1
            server.peak = max(server.peak, server.active)
        time.sleep(server.slow_seconds if output == "slow" and server.failing else 0.02)
        status, body = self.refusal(request, output) or self.completion(request, material, output)
        with server.lock:
            server.active -= 1
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        """Quiet."""


@pytest.fixture
def judge_mock(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(
            requests=[], asked=[], active=0, peak=0, failing=True, slow_seconds=1, lock=threading.Lock()
        )
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SCORELENS_JUDGE_URL", f"{server.url}/v1")
        monkeypatch.setenv("SCORELENS_JUDGE_MODEL", "mock")
        monkeypatch.setenv("SCORELENS_JUDGE_KEY", KEY)
        yield server
        server.shutdown()
