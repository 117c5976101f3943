"""lm-evaluation-harness's samples, from `--log_samples`."""

import ast
import re
from collections.abc import Callable
from typing import Any

from scorelens.wording import listing, plural

from ..cells import is_number
from ..file import File, Record
from ..table import IGNORE
from .format import Format, Records, as_score

_FINAL_ANSWER = re.compile(r"\n#### (.+)\s*\Z")
_ROLES = {"doc_id": "id", "target": "reference", "filtered_resps": "candidate", "doc.question": "source"}
_NOT_SCORES = ("doc_id", "target", "filter")


def _as_list(given: Any) -> list[Any]:
    """The keys end in their position, as in gen_args_10; a tool that sorts keys puts that before gen_args_2."""
    if isinstance(given, dict):
        return [given[key] for key in sorted(given, key=lambda key: (len(key), key))]
    return list(given)


def _requests(sample: Record) -> list[list[str]]:
    """The prompt and the continuation of each choice. Older versions wrote lists where newer ones write objects."""
    return [_as_list(request) for request in _as_list(sample["arguments"])]


def _choices(sample: Record) -> list[str]:
    prompts, endings = zip(*(request[:2] for request in _requests(sample)), strict=True)
    # In Winogrande and its like, the choices differ in the prompt. acc_mutual_info asks each again with none.
    asked = [k for k, prompt in enumerate(prompts) if prompt] or range(len(prompts))
    texts = [(endings if len(set(endings)) > 1 else prompts)[k].strip() for k in asked]
    distinct = all(texts) and len({text.casefold() for text in texts}) == len(texts)
    return texts if distinct else [f"({k + 1}) {text}" for k, text in enumerate(texts)]


def _by_position(sample: Record, choices: list[str]) -> list[str]:
    """The target as the position of the right choice, or a list of such."""
    target = sample["target"]
    target = ast.literal_eval(target) if re.fullmatch(r"\[[\d, ]*\]", str(target)) and type(target) is str else target
    positions = list(map(str, target if isinstance(target, list) else [target]))
    return [choices[int(p)] for p in positions if p.isdecimal() and int(p) < len(choices)]


def _by_text(sample: Record, choices: list[str]) -> list[str]:
    return [choice for choice in choices if choice == str(sample["target"]).strip()]


def _multiple_choice(samples: list[Record]) -> tuple[list[Record], list[str]]:
    """A target such as "1" may be a position or a choice, so the reading that agrees with the harness's acc is used."""
    options = list(map(_choices, samples))
    picked = []
    for sample, choices in zip(samples, options, strict=True):
        likelihoods = [float(response[0]) for response in sample["filtered_resps"][: len(choices)]]
        picked.append(choices[likelihoods.index(max(likelihoods))])

    def disputed(reading: Callable[[Record, list[str]], list[str]]) -> list[str]:
        return [
            sample["doc_id"]
            for sample, choices, choice in zip(samples, options, picked, strict=True)
            if not (right := reading(sample, choices)) or float(sample.get("acc", choice in right)) != (choice in right)
        ]

    reading = min(_by_position, _by_text, key=lambda reading: len(disputed(reading)))
    unsure = disputed(reading)
    notes = ["the output is the choice with the highest log-likelihood, as for acc."]
    if unsure:
        notes.append(
            f"the right choice is not known for {plural(len(unsure), 'sample')} ({listing(unsure)}), which have no "
            "reference. The harness's own score covers them."
        )
    left_out = set(unsure)
    fields = [
        {"candidate": choice, "reference": None if sample["doc_id"] in left_out else reading(sample, choices)}
        for sample, choices, choice in zip(samples, options, picked, strict=True)
    ]
    return fields, notes


def _scores(sample: Record) -> Record:
    names = sample.get("metrics") or [name for name in sample if name not in _NOT_SCORES and "hash" not in name]
    scores = {name: as_score(sample.get(name)) for name in names}
    # Under perplexity the harness logs what it later computes the perplexity from.
    return {("log-likelihood" if n == "perplexity" else n): v for n, v in scores.items() if is_number(str(v))}


def _read(file: File) -> Records:
    samples = file.records
    responses = samples[0]["filtered_resps"]
    roles = _ROLES | ({"filter": "system"} if len({sample.get("filter") for sample in samples}) > 1 else {})
    fields: list[Record] = [{} for _ in samples]
    finals = [_FINAL_ANSWER.search(str(sample["target"])) for sample in samples]
    weighs = isinstance(responses[0], list) and len(responses[0]) == 2 and is_number(str(responses[0][0]))
    if weighs and len(responses) > 1:
        fields, notes = _multiple_choice(samples)
        roles |= {"target": IGNORE, "filtered_resps": IGNORE}
    elif weighs or {"word_perplexity", "bits_per_byte"} & samples[0].keys():
        notes = ["this task generates no text, so only the harness's own scores are read."]
        roles |= {"filtered_resps": IGNORE}
    else:
        notes = ["the output is filtered_resps, the answer that the harness extracted; resps has the full reply."]
        if all(finals):
            fields = [{"reference": final and final[1]} for final in finals]
            roles |= {"target": IGNORE}
            notes.append("the reference is the final answer, after ####; target has the worked solution.")
    rows = [sample | added for sample, added in zip(samples, fields, strict=True)]
    return Records(rows, numbers=list(map(_scores, samples)), roles=roles, others=IGNORE, notes=notes)


FORMATS = (
    Format(
        "harness",
        "lm-evaluation-harness samples",
        "The output is the extracted answer or, for multiple choice, the likeliest choice. Each filter is a system, "
        "and the harness's scores are columns.",
        lambda file: {"doc_id", "filtered_resps", "target"} <= file.first.keys(),
        _read,
    ),
)
