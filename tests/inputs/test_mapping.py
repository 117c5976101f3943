"""Guessing roles, joining files, known exports, and the health check."""

import ast
import csv
import json

import pytest

import scorelens
from scorelens import inputs
from scorelens.metrics import InputError
from tests.samples import read, read_dataset, source


def outputs(dataset):
    return {system: [output.text for output in found] for system, found in dataset.outputs.items()}


def test_long_and_wide_tables_are_the_same():
    long = read("id,system,reference_1,Reference 2,candidate\n1,x,r,s,a\n1,y,r,s,b\n2,x,t,,c\n2,y,t,,d\n")
    wide = read("id,ref_a,ref_b,x,y\n1,r,s,a,b\n2,t,,c,d\n")
    no_ids = read("system,reference1,reference2,output\nx,r,s,a\nx,t,,c\ny,t,,d\ny,r,s,b\n")
    assert long.items == wide.items == no_ids.items
    assert outputs(long) == outputs(wide) == outputs(no_ids) == {"x": ["a", "c"], "y": ["b", "d"]}


def test_two_plausible_readings_are_asked_about():
    table = "question,answer,prediction\nq,a,p\n"
    with pytest.raises(
        InputError, match=r"""Is "answer" a reference, or another system\?\n.*columns={'answer': 'reference'}"""
    ):
        read(table)
    assert read(table, columns={"answer": "reference"}).items[0].references == ("a",)
    assert outputs(read(table, columns={"answer": "candidate", "prediction": "candidate"})) == {
        "answer": ["a"],
        "prediction": ["p"],
    }


def test_nested_fields_can_be_picked():
    record = json.dumps({"meta": {"key": "k"}, "reply": {"choices": [{"words": "hi"}]}, "gold": "hello"})
    dataset = read(record, "a.jsonl", {"meta.key": "id", "reply.choices.words": "candidate"})
    assert (dataset.items[0].id, outputs(dataset)) == ("k", {"a": ["hi"]})


def test_files_of_unequal_length_are_refused_with_both_counts():
    with pytest.raises(InputError, match=r"ref\.txt has 3 rows but hyp\.txt has 2"):
        read_dataset([source("ref.txt", "a\nb\nc\n"), source("hyp.txt", "a\nb\n")])


def test_a_join_reports_missing_extra_and_repeated_ids():
    gold = source("gold.csv", "id,reference\na,1\nb,2\nc,3\n")
    dataset = read_dataset([gold, source("mine.json", '{"c": "3", "a": "1", "z": "9", "a": "1"}')])
    assert outputs(dataset) == {"mine": ["1", None, "3"]}
    notes = " ".join(dataset.notes)
    assert all(
        part in notes
        for part in (
            "1 id repeated with the same texts (a)",
            "1 extra id matching no item, left out (z)",
            "missing an output for 1 id (b)",
        )
    )
    with pytest.raises(InputError, match="No id in"):
        read_dataset([gold, source("mine.json", '{"x": "3"}')])


def test_a_system_can_be_added_but_not_overwritten():
    dataset = read("id,reference,x\na,r,1 one\nb,s,2 two\n")

    def add(name, content):
        return inputs.merge(dataset, inputs.TextReader([source(name, content)], dataset).read())

    assert outputs(add("y.txt", "p\nq\n")) == {"x": ["1 one", "2 two"], "y": ["p", "q"]}
    assert add("y.json", '{"b": "q", "c": "r"}').items == dataset.items
    with pytest.raises(InputError, match="already a system"):
        add("x.txt", "p\nq\n")


def test_exports_of_other_tools():
    def load(*records):
        return read("\n".join(map(json.dumps, records)), "run.jsonl")

    old_ragas = load({"question": "q", "contexts": ["c"], "answer": "a", "ground_truths": ["g"], "faithfulness": 0.5})
    assert (old_ragas.items[0].references, old_ragas.outputs["run"][0]) == (
        ("g",),
        ("a", ("c",), None, None, (("faithfulness", 0.5),), None, None, None),
    )
    alpaca = read(json.dumps([{"dataset": "d", "instruction": "i", "output": "o", "generator": "g"}]), "run.json")
    assert (alpaca.items[0].source, outputs(alpaca)) == ("i", {"g": ["o"]})
    body = {"model": "m", "choices": [{"index": 0, "message": {"role": "assistant", "content": "hi"}}]}
    batch = load(
        {"id": "b1", "custom_id": "1", "response": {"status_code": 200, "body": body}},
        {"id": "b2", "custom_id": "2", "response": None, "error": {"code": "x"}},
    )
    assert (list(batch.rows), outputs(batch)) == (["1", "2"], {"run": ["hi", None]})
    filters = load(
        *(
            {"doc_id": 0, "target": "4", "filtered_resps": [a], "filter": f}
            for a, f in (("", "strict"), ("4", "flexible"))
        )
    )
    assert outputs(filters) == {"strict": [""], "flexible": ["4"]}


@pytest.mark.parametrize(
    ("files", "columns", "items", "systems", "references", "given"),
    [
        ("exports/lm-eval-samples.jsonl", {}, 3, 1, 1, {"source"}),
        ("exports/ragchecker-inputs.json", {}, 2, 1, 1, {"source", "contexts", "ranking"}),
        ("squad/*", {}, 10_570, 2, 6, {"source", "tags"}),
        ("summeval/*.jsonl", {}, 100, 12, 11, {"source"}),
        ("ragtruth/*.jsonl", {}, 40, 6, 0, {"source", "contexts"}),
        ("rankme/*.csv", {"ref": "candidate"}, 100, 3, 0, {"source"}),
    ],
)
def test_real_files(shared, files, columns, items, systems, references, given):
    dataset = scorelens.load(sorted(shared.glob(files)), columns=columns)
    assert (len(dataset.items), len(dataset.systems), max(dataset.reference_counts, default=0)) == (
        items,
        systems,
        references,
    )
    assert dataset.given - {"id", "text", "references"} == given


def test_real_tables_are_read_cell_for_cell(shared):
    with (shared / "exports/ragas-results.csv").open(newline="") as file:
        expected = [
            (r["response"], tuple(ast.literal_eval(r["retrieved_contexts"])), float(r["context_recall"]))
            for r in csv.DictReader(file)
        ]
    (found,) = scorelens.load(shared / "exports/ragas-results.csv").outputs.values()
    assert [(o.text, o.contexts, dict(o.numbers)["context_recall"]) for o in found] == expected
    rows = [line.split("\t") for line in (shared / "begin/begin_dev_wow.tsv").read_text().splitlines()[1:]]
    dataset = scorelens.load(shared / "begin/begin_dev_wow.tsv")
    found = [(s, *o.contexts, o.text) for s, each in dataset.outputs.items() for o in each if o.text is not None]
    assert sorted(found) == sorted((r[0], r[2], r[4]) for r in rows)


def test_rankmes_ref_column_is_asked_about(shared):
    with pytest.raises(InputError, match='Does "ref" hold'):
        scorelens.load(shared / "rankme/stp1_likert.csv")


def test_the_health_check_points_at_rows():
    references = [
        "the ferry leaves at noon",
        "tickets are sold on board",
        "",
        "dogs travel free of charge",
        "我们明天坐火车",
    ]
    good = [*references[:2], "x", *references[3:]]
    systems = {"good": good, "twin": good, "late": ["hello", *good[:-1]], "odd": ["", "quelle", "a b .", "c d .", "e"]}
    references[0] += " and comes back again in the evening"
    dataset = scorelens.load(candidates=systems, references=references, sources=["a", "quelle", "c", "d", "f"])
    found = "\n".join(map(str, inputs.check_health(dataset)))
    for expected in (
        "need one. (1 item: 3)",
        "zh or char. (1 item: 5)",
        "late looks shifted",
        "failures. (1 item: 1)",
        "the source. (1 item: 2)",
        "odd looks already tokenised",
        "good and twin are identical",
    ):
        assert expected in found
    assert "good looks" not in found


def test_a_shift_is_found_in_real_files_and_only_there(wmt):
    assert not [finding for finding in inputs.check_health(wmt) if "shifted" in finding.problem]
    texts = [output.text for output in wmt.outputs["PROMT"]]
    shifted = scorelens.load(
        candidates=[*texts[:1500], *texts[1501:], "x"], references=[i.references for i in wmt.items]
    )
    assert "from item 15" in inputs.check_health(shifted)[0].problem


def test_doubtful_numbers_are_pointed_out():
    dirty, grouped = (read(f"candidate;COMET\na;1\nb;2\nc;{cell}\n") for cell in ("#DIV/0!", "1,250"))
    assert dirty.notes == ('data.csv, row 4: "#DIV/0!" is not a number, so "COMET" is not taken as a metric.',)
    assert "read as a decimal point" in grouped.notes[0]
    assert scorelens.score(grouped, "column:name=comet").results[0].rows.tolist() == [1, 2, 1.25]
