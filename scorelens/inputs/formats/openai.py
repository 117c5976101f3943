"""OpenAI's Chat Completions and Responses objects: alone, inside a log's records, or in batch files."""

from collections.abc import Sequence
from typing import Any

from scorelens.wording import plural

from .. import turns
from ..file import File, Record
from ..table import IGNORE
from .format import Format, Records


def _is_reply(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    entries = value.get("choices") or value.get("output")
    first = entries[0] if isinstance(entries, list) and entries and isinstance(entries[0], dict) else {}
    return (
        value.get("object") in ("response", "chat.completion", "text_completion")
        or turns.is_turn(first.get("message"))
        or first.get("type") == "message"
        or turns.is_step(first)
    )


def _reply(record: Record) -> Record:
    response = record.get("response")
    body = response.get("body") if isinstance(response, dict) else None
    return next(filter(_is_reply, (body, response, record)), None) or {}


def _request(record: Record) -> list[turns.Message]:
    request = record.get("request") or record.get("body") or record
    prompt = (request.get("messages") or request.get("input")) if isinstance(request, dict) else None
    return turns.as_messages(prompt) if turns.is_conversation(prompt) or request is not record else []


def _is_batch(record: Record) -> bool:
    return "custom_id" in record and ({"response", "error"} <= record.keys() or {"url", "body"} <= record.keys())


def _recognises(file: File) -> bool:
    return _is_batch(file.first) or any(_reply(record) for record in file.records[:20] if isinstance(record, dict))


def _answer(reply: Record, request: Sequence[turns.Message] = ()) -> Record:
    if choices := reply.get("choices"):
        message = turns.read_message(choices[0].get("message") or {"content": choices[0].get("text")})
        tokens = (choices[0].get("logprobs") or {}).get("content") or ()
        return {
            "candidate": turns.reply(message.text, [*request, message]),
            "reasoning": message.reasoning,
            "logprobs": [token["logprob"] for token in tokens] or None,
        }
    if not (entries := reply.get("output")):
        return {}
    messages = [turns.read_message(entry) for entry in entries if entry.get("type", "message") == "message"]
    calls = [entry for entry in entries if entry.get("type") == "function_call"]
    thoughts = [e.get("content") or e.get("summary") or () for e in entries if e.get("type") == "reasoning"]
    # As the SDK's output_text does, every part of every message is joined with nothing between.
    written = "".join(text for message in messages for text in message.texts)
    steps = turns.as_messages([entry for entry in entries if entry.get("type") != "reasoning"])
    is_one_reply = len(messages) == len(steps)
    return {
        "candidate": turns.reply(
            written if messages else turns.read_message({"tool_calls": calls}).text,
            [*request, *([turns.read_message({"content": written})] if is_one_reply else steps)],
        ),
        "reasoning": "\n\n".join(part["text"] for parts in thoughts for part in parts),
    }


def _tokens(reply: Record) -> Record:
    usage = reply.get("usage") or {}
    return {
        "input tokens": usage.get("prompt_tokens") or usage.get("input_tokens"),
        "output tokens": usage.get("completion_tokens") or usage.get("output_tokens"),
    }


def _notes(replies: list[Record]) -> list[str]:
    choices = [reply.get("choices") or [{}] for reply in replies]
    cut = sum(c[0].get("finish_reason") in ("length", "content_filter") for c in choices)
    cut += sum(reply.get("status") == "incomplete" for reply in replies)
    counts = {
        "failed, and gave no output.": sum(not _answer(reply) for reply in replies),
        "stopped at the token limit or a filter.": cut,
        "had several choices, of which the first is read.": sum(len(c) > 1 for c in choices),
    }
    return [f"{plural(count, 'call')} {what}" for what, count in counts.items() if count]


def _read(file: File) -> Records:
    replies = list(map(_reply, file.records))
    batch = "custom_id" in file.first
    rows = []
    for record, reply in zip(file.records, replies, strict=True):
        if batch:
            own = {name: value for name, value in record.items() if name != "id"}
        elif reply is record and "object" in record:  # its id is the call's, not an item's
            own = {"model": record.get("model"), **(record.get("metadata") or {})}
        else:
            taken = ("request", "response", "messages", "choices", "output", "usage")
            own = {name: value for name, value in record.items() if name not in taken}
        request = _request(record)
        rows.append(own | _answer(reply, request) | ({"source": turns.transcript(request)} if request else {}))
    return Records(
        rows,
        numbers=list(map(_tokens, replies)),
        roles={"custom_id": "id"},
        others=IGNORE if batch and _is_batch(file.first) else None,
        notes=_notes(replies) if any(replies) else [],
    )


FORMATS = (
    Format(
        "openai",
        "OpenAI output",
        "Chat Completions or Responses objects, alone or under `response`. A batch's requests and results join by "
        "`custom_id`.",
        _recognises,
        _read,
    ),
)
