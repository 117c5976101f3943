"""100,000 conversations of ten turns, loaded and scored, against the time that Python's json takes to parse them."""

import json
import random
import tempfile
from pathlib import Path
from typing import Any

import scorelens

from .common import in_new_process, peak_megabytes, seconds, show, wmt

TASKS, TRIALS = 25_000, 4
METRICS = ["column:name=reward", "pass^2", "pass@4", "tool-match", "tool-errors", "tool-calls", "turns"]
METRICS += ["contains:text=und,in=all"]


def _conversation(task: int, texts: list[str]) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = []
    for step, tool in enumerate(("find_order", "refund")):
        call = {"id": f"c{step}", "function": {"name": tool, "arguments": json.dumps({"order": task})}}
        turns.append({"role": "user", "content": texts.pop()})
        turns.append({"role": "assistant", "content": None, "tool_calls": [call]})
        turns.append({"role": "tool", "tool_call_id": f"c{step}", "content": texts.pop()})
        turns.append({"role": "assistant", "content": texts.pop()})
    return [*turns, {"role": "user", "content": texts.pop()}, {"role": "assistant", "content": texts.pop()}]


def write_log(file: Path) -> Path:
    """The texts are WMT22's references."""
    generator, texts = random.Random(0), [item.references[0] for item in wmt().items]
    with file.open("w", encoding="utf-8") as out:
        for task in range(TASKS):
            expected = [{"name": "refund", "arguments": {"order": task}}]
            for trial in range(TRIALS):
                row = {"id": task, "trial": trial, "reward": generator.randrange(2), "expected_calls": expected}
                row["messages"] = _conversation(task, generator.sample(texts, 8))
                out.write(json.dumps(row, ensure_ascii=False) + "\n")
    return file


def _parse(file: Path) -> tuple[float, float]:
    with file.open(encoding="utf-8") as lines:
        return seconds(lambda: list(map(json.loads, lines))), peak_megabytes()


def _score(file: Path) -> tuple[float, float]:
    return seconds(lambda: scorelens.score(file, METRICS, cache=False).to_dict()), peak_megabytes()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = write_log(Path(folder, "log.jsonl"))
        size = file.stat().st_size
        parsing, parsed_in = in_new_process(_parse, file)
        scoring, scored_in = in_new_process(_score, file)
    show(
        ["File, MB", "json, s", "json, MB", "Load and score, s", "Load and score, MB", "Time ratio"],
        [(round(size / 1e6), parsing, round(parsed_in), scoring, round(scored_in), scoring / parsing)],
    )


if __name__ == "__main__":
    main()
