"""WER and CER against jiwer, and SARI against published figures and a derivation."""

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorelens
from scorelens.metrics import headlines
from tests.samples import explained, near, result, row, scores_of

spoken = st.lists(
    st.sampled_from(["a", "b", "ab", "The", "é", "猫", ".", " ", "  ", "\t", "\n", "\u00a0"]), max_size=16
)
pairs = st.lists(st.tuples(spoken.map("".join), spoken.map("".join).filter(str.strip)), min_size=1, max_size=5)


@given(pairs)
@pytest.mark.parametrize(("metric", "process"), [("wer", jiwer.process_words), ("cer", jiwer.process_characters)])
def test_scores_and_kinds_of_edit_equal_jiwer(metric, process, pairs):
    outputs, references = map(list, zip(*pairs, strict=True))
    found, expected = result(metric, outputs, references), process(references, outputs)
    assert found.score == pytest.approx(100 * getattr(expected, metric))
    kinds = ("substitutions", "deletions", "insertions")
    assert [found.details[kind] for kind in kinds] == [getattr(expected, kind) for kind in kinds]
    assert explained(found).score == pytest.approx(found.rows[0])


def test_normalising_is_an_option_in_the_signature():
    texts = "Hello, big\nWorld!", "hello big world"
    assert (row("wer", *texts), row("wer:normalize=basic", *texts)) == (100, 0)
    assert "normalize:basic" in result("cer:normalize=basic", *texts).signature


def test_the_commonest_confusions():
    found = result("wer", ["I sea it", "you sea it", "so I see"], ["I see it", "you see it", "I see"])
    assert found.overview.rows == [("see", "sea", 2), ("(nothing)", "so", 1)]


def test_the_published_word_error_rates(shared, command):
    folder = shared / "speech"
    outputs = [word for file in sorted(folder.glob("*.hyp")) for word in ("--cand", file)]
    printed = command("score", "--ref", folder / "laps.ref", *outputs).stdout.splitlines()
    assert printed[0].split()[1] == "WER"
    assert [line.split()[1] for line in printed[2:4]] == ["*13.59", "15.88"]


def test_sari_of_one_sentence():
    # Words: it adds d, as the reference does (F 1). It keeps a and b where the reference keeps a (F 2/3), and deletes
    # c where the reference deletes b and c (F 2/3). Pairs: it deletes "b c" of the reference's "a b" and "b c" (F 2/3).
    # Triples: both delete "a b c" (F 1). Nothing else agrees, and each operation is a mean over four lengths.
    found = result("sari", "a b d", "a d", sources=["a b c"])
    assert found.details == near({"add": 25, "keep": 100 / 6, "delete": 100 * (2 / 3 + 2 / 3 + 1) / 4})
    assert explained(found).score == found.score == near(100 / 3)


def test_the_sari_of_easse(shared):
    def lines(name):
        return (shared / "turkcorpus" / f"{name}.txt").read_text(encoding="utf-8").splitlines()

    expected = {"ACCESS": 41.3810, "Dress-Ls": 36.9720, "PBMT-R": 38.0436}
    references = list(zip(*(lines(f"reference.{k}") for k in range(8)), strict=True))
    dataset = scorelens.load(
        candidates={name: lines(name) for name in expected}, references=references, sources=lines("source")
    )
    assert scores_of(dataset, "sari") == near(expected, 1e-4)
    assert headlines(dataset)[0].name == "sari"


def test_empty_outputs_do_not_win_on_sari():
    sources = [f"the committee will commence work on day {k}" for k in range(20)]
    references = [f"work starts on day {k}" for k in range(20)]
    outputs = {"copy": sources, "empty": [""] * 20}
    found = scorelens.compare(candidates=outputs, references=references, sources=sources, metrics="sari")
    assert (found.pairs[0].delta > 0, found.pairs[0].winner) == (True, None)
    assert "earns points here" in found.scores.notes[0]
