"""What every registered metric must do."""

import math
import pickle
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given

import scorelens
from scorelens.metrics import REGISTRY, Engine, InputError, Need, Spec, parse, variants
from scorelens.reports.files import to_json
from tests import samples
from tests.samples import SMALL_BERT, SMALL_GPT, explained, near, result

TEXTS = ["", "word", "the same four words", "поезд ушёл рано", "我今天坐火车", "?!", "12", None]
SMALLEST = {"bertscore": {"model": SMALL_BERT}, "perplexity": {"model": SMALL_GPT}, "column": {"name": "given"}}
SMALLEST |= {"regex": {"pattern": "wo+rd"}}


def keeping(fields, dataset):
    """With every other field emptied. Stored results are keyed on the fields that a metric declares."""

    def kept(rows):
        return tuple(
            type(row)(**{name: value for name, value in row._asdict().items() if name in fields}) for row in rows
        )

    return replace(dataset, items=kept(dataset.items), outputs={s: kept(rows) for s, rows in dataset.outputs.items()})


MARKED = [
    pytest.param(m, id=m.id, marks=[pytest.mark.model] if m.engine is Engine.MODEL else [])
    for m in REGISTRY.values()
    if Need.TRIALS not in m.needs  # these read no text; see test_agents.py
]


@pytest.mark.parametrize("metric", MARKED)
def test_contract(metric, request, judge_mock, monkeypatch):
    records = [
        {
            "question": text or "why",
            "reference": text or "word",
            "candidate": text,
            "contexts": [text or ""],
            "given": k or None,
        }
        | {"retrieved_ids": (text or "").split(), "relevant_ids": ["word"], "logprobs": [-1] * len(text or "")}
        for k, text in enumerate(TEXTS)
    ]
    for record in records if Need.CONVERSATIONS in metric.needs else ():
        call = {"name": "look", "arguments": {"for": record["candidate"]}}
        messages = [{"role": "user", "content": record["question"]}, {"role": "assistant", "tool_calls": [call]}]
        record |= {"messages": messages if record.pop("candidate") else [], "expected_calls": ["look"]}
    dataset, spec = scorelens.load(records), Spec(metric).with_options(**SMALLEST.get(metric.id, {}))
    if metric.id == "comet":
        comet = request.getfixturevalue("comet")
        monkeypatch.setenv("SCORELENS_COMET_PYTHON", str(comet.python))
        spec = spec.with_options(model=str(comet.folder / "with"))
    for name in spec.models(dataset):
        request.getfixturevalue("model")(name)
    (found,) = scorelens.score(dataset, str(spec), cache=False).results
    assert to_json(found.to_dict())  # refuses NaN
    assert found.n > 0
    assert np.isfinite(found.rows[found.defined]).all()
    assert found.signature.startswith(f"{metric.id}|")
    assert pickle.loads(pickle.dumps(found.scorer)).signature() == found.scorer.signature()  # it travels to workers
    for position, value in enumerate(found.rows):
        if math.isnan(value):
            assert found.row_notes(position), "n/a needs a reason"
        elif (shown := explained(found, position).score) is not None:
            assert shown == pytest.approx(value, abs=1e-2, rel=1e-4)  # a batch rounds differently
    declared = {*(name for need in metric.needs for name in need.value), *found.scorer.also_reads, "id"}
    (again,) = scorelens.score(keeping(declared, dataset), str(spec), cache=False).results
    assert np.array_equal(found.counts.stats, again.counts.stats, True)
    if metric.additive:
        assert found.scorer.aggregate(np.stack([found.totals, 2 * found.totals])) == near([found.score] * 2, 1e-9)
    if metric.scale.range == "0 to 100":
        assert 0 <= np.nanmin(found.rows) <= np.nanmax(found.rows) <= 100


@pytest.mark.parametrize("metric", REGISTRY.values(), ids=REGISTRY)
def test_the_printed_form_parses_back(metric):
    for spec in variants(metric):
        assert parse(str(spec)) == spec


def test_awkward_option_values_parse_back():
    spec = parse("column").with_options(name="a, b=50% {c}")
    assert parse(str(spec)) == spec
    assert spec.label == "a, b=50% {c}"


@pytest.mark.parametrize(
    "metric", [m for m in REGISTRY.values() if m.engine is Engine.COUNTING and m.id != "column"], ids=lambda m: m.id
)
def test_every_option_shows_in_the_signature(metric):
    dataset = scorelens.load(candidates=["a b"], references=["a b"])
    usual = Spec(metric).prepare(dataset).signature()
    for option in metric.options:
        other = option.choices[-1] if option.choices else "0.9/0.1" if option.default == "" else option.default + 1
        other = '{"type": "object"}' if option.document else other
        changed = {option.name: not option.default if isinstance(option.default, bool) else other}
        if option.name not in ("smooth_value", "synonyms"):  # these may have no effect
            assert Spec(metric).with_options(**changed).prepare(dataset).signature() != usual, option.name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("blue", "Choose from: bleu"),
        ("bleu:tok=zh", "tokenize"),
        ("bleu:order=0", "from 1 to 9"),
        ("bleu:order", "needs a value"),
        ("rouge1:stem=maybe", "true or false"),
        ("bleu:weights=x", "weights"),
        ("rouge1:beta=nan", "from 0.01"),
    ],
)
def test_a_bad_metric_is_refused_with_the_valid_choices(text, message):
    with pytest.raises(InputError, match=message):
        result(text, "a", "a")


def f_measure(precision, recall, beta=1):
    return (1 + beta**2) * precision * recall / (beta**2 * precision + recall) if precision + recall else 0


def rebuild_bleu(tables, found):
    length, reference_length = found.evidence[1].point[0], found.evidence[1].landmark[0]
    grams = [rows for title, rows in tables.items() if title.startswith("Every") and rows]
    precisions = [sum(min(count, most) for _, count, most, _ in rows) / sum(r[1] for r in rows) for rows in grams]
    return 100 * min(1, math.exp(1 - reference_length / length)) * math.prod(precisions) ** (1 / len(precisions))


def rebuild_chrf(tables, found):
    rows = tables["By order"]
    return 100 * f_measure(fmean(r[1] / r[2] for r in rows), fmean(r[1] / r[3] for r in rows), 2)


def rebuild_f(tables, found):
    """From the table of totals, and for word-level variants from the highlighted words too."""
    (_, hits, ours, _), (_, _, theirs, _) = next(rows for title, rows in tables.items() if title.startswith("Shared"))
    if "Shared 2-grams" in tables or "Shared skip-bigrams" in tables:
        assert sum(r[3] for title, rows in tables.items() if title.startswith("Every") for r in rows) == hits
    else:
        assert sum(token.mark == "match" for token in found.evidence[0].lines[0].tokens) == hits
    return 100 * f_measure(hits / max(ours, 1), hits / max(theirs, 1))


def rebuild_meteor(tables, found):
    ((aligned, ours, theirs, chunks),) = tables["Counts"]
    assert (len(tables["The alignment"]), len({r[3] for r in tables["The alignment"]})) == (aligned, chunks)
    return aligned and 100 * f_measure(aligned / ours, aligned / theirs, 3) * (1 - 0.5 * (chunks / aligned) ** 3)


REBUILD = {"bleu:smooth=none": rebuild_bleu, "chrf++": rebuild_chrf, "meteor": rebuild_meteor}
REBUILD |= dict.fromkeys(["rouge1", "rouge2", "rougeL", "rougeLsum", "rougeS", "rougeSU", "f1"], rebuild_f)


@pytest.mark.parametrize("metric", REBUILD)
@given(text=samples.sentence, references=samples.references)
def test_a_breakdowns_counts_rebuild_its_score(metric, text, references):
    found = result(metric, text, references)
    shown = explained(found)
    assert REBUILD[metric](samples.tables(shown), shown) == near(found.rows[0], 1e-9)


@given(text=samples.candidate, references=samples.references)
def test_ters_edits_rebuild_its_score(text, references):
    found = result("ter:tokenize=none", text, references)
    edits = sum(count for _, count in samples.tables(explained(found))["Edits"])
    assert 100 * edits / fmean(len(r.split()) for r in references) == near(found.rows[0], 1e-9)


@pytest.mark.parametrize("output", ["18", "First add the two, which gives 9. Twice that is 18."])
def test_a_maths_log_leads_with_the_right_number_and_without_overlap(output):
    dataset = scorelens.load(candidates=[output, output], references=["18", "20"])
    shown = [spec.metric.id for spec in scorelens.metrics.headlines(dataset)]
    assert (shown[0], {"bleu", "ter"} & set(shown)) == ("number", set())


def test_a_column_is_marked_as_one_only_if_it_could_pass_for_a_metric():
    assert [parse(f"column:name={name}").label for name in ("latency_ms", "BLEU")] == ["latency_ms", "BLEU (column)"]


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [
        ("mat the sat", "The reference has 3 of the text's 3 tokens, but no two in a row. It is 50% too short."),
        ("the cat sat on a mat", "The reference has 5 of the text's 6 tokens, and 1 of its 3 runs of four tokens."),
        ("dogs", "None of its words is in the reference."),
    ],
)
def test_bleu_says_why_in_a_sentence(candidate, reason):
    dataset = scorelens.load(candidates=[candidate], references=["the cat sat on the mat"])
    assert parse("bleu").prepare(dataset).explain(dataset.segment(dataset.systems[0], 0)).reason == reason
