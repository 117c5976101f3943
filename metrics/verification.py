"""Scores again, by the libraries that define them. Nothing here uses Scorelens's own counting."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import zip_longest
from operator import itemgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .core import text
from .core.dataset import Segment
from .core.scorer import Scorer

EXACT = 1e-6
_WITH_A_MODEL = 1e-3  # on 0-100, since a model's rounding depends on its batches


class Recomputed(NamedTuple):
    """These are a library's scores of the `rows` and of all together. If Scorelens differs from its usual result on
    purpose, that result is `unaided`, and the `reason` says what the library does by itself."""

    rows: Sequence[float]
    corpus: float
    unaided: float | None = None
    reason: str = ""
    tolerance: float = EXACT


def _with_blank_references(found: Recomputed, library: Any, segments: Sequence[Segment]) -> Recomputed:
    if all(len(one.references) == len(one.item.references) for one in segments):
        return found
    streams = list(zip_longest(*(one.item.references for one in segments)))
    unaided = library.corpus_score([one.candidate for one in segments], streams).score
    return found._replace(unaided=unaided, reason="takes a blank line for a reference of no words")


def _by_sacrebleu(of_row: Any, of_corpus: Any, segments: Sequence[Segment]) -> Recomputed:
    rows = [of_row.sentence_score(one.candidate, list(one.references)).score for one in segments]
    streams = list(zip_longest(*(one.references for one in segments)))
    corpus = of_corpus.corpus_score([one.candidate for one in segments], streams).score
    return _with_blank_references(Recomputed(rows, corpus), of_corpus, segments)


def _bleu(scorer: Any, segments: Sequence[Segment]) -> Recomputed:
    return _by_sacrebleu(scorer.library(effective_order=True), scorer.library(effective_order=False), segments)


def _chrf(scorer: Any, segments: Sequence[Segment]) -> Recomputed:
    return _by_sacrebleu(scorer.library, scorer.library, segments)


def _ter(scorer: Any, segments: Sequence[Segment]) -> Recomputed:
    """It is slow, so the rows' edits are summed as the library does it, and not counted again."""
    found = [scorer.library.sentence_score(one.candidate, list(one.references)) for one in segments]
    edits, length = sum(one.num_edits for one in found), sum(one.ref_length for one in found)
    summed = Recomputed([one.score for one in found], 100 * (edits / length if length else edits > 0))
    return _with_blank_references(summed, scorer.library, segments)


def _error_rate(scorer: Any, segments: Sequence[Segment]) -> Recomputed:
    """jiwer gets the normalised texts, and of several references the one that takes the fewest edits."""
    jiwer = import_module("jiwer")
    process = jiwer.process_words if scorer.metric == "wer" else jiwer.process_characters

    def counted(reference: str, candidate: str) -> tuple[int, int]:
        found = process(scorer.normalised(reference), scorer.normalised(candidate))
        return found.substitutions + found.deletions + found.insertions, len(found.references[0])

    pairs = [
        min((counted(reference, one.candidate) for reference in one.references), key=itemgetter(0)) for one in segments
    ]
    edits, lengths = np.array(pairs).T
    return Recomputed((100 * edits / lengths).tolist(), 100 * edits.sum() / lengths.sum())


def _rouge(scorer: Any, segments: Sequence[Segment]) -> Recomputed:
    """rouge-score counts, and NLTK stems. Where Scorelens finds words or sentences differently, it hands those over."""
    from nltk.stem.porter import PorterStemmer
    from rouge_score.rouge_scorer import RougeScorer

    settings, stem = scorer.settings, cache(PorterStemmer().stem)
    part = {"f": "fmeasure"}.get(settings["measure"], settings["measure"])

    @cache
    def tokens(passage: str) -> list[str]:
        words = re.findall("[a-z0-9]+", passage.lower()) if settings["tokenize"] == "ascii" else text.words(passage)
        return [stem(word) if settings["stem"] and len(word) > 3 else word for word in words]

    def scores(library: Any, laid_out: Callable[[str], str]) -> list[float]:
        found = (library.score_multi(list(map(laid_out, one.references)), laid_out(one.candidate)) for one in segments)
        return [100 * getattr(one[scorer.metric], part) for one in found]

    splits = settings.get("sentences") == "split"
    reasons = ["takes only a line break for the end of a sentence"] if splits else []
    texts = (passage for one in segments for passage in (one.candidate, *one.references))
    if settings["tokenize"] != "ascii" and not all("".join(text.words(passage)).isascii() for passage in texts):
        reasons.append("drops every letter outside a-z")
    plain = RougeScorer([scorer.metric], use_stemmer=settings["stem"])
    unaided = scores(plain, str)
    if not reasons:
        return Recomputed(unaided, float(np.mean(unaided)))
    aided = RougeScorer([scorer.metric], tokenizer=SimpleNamespace(tokenize=tokens))
    rows = scores(aided, (lambda passage: "\n".join(text.sentences(passage))) if splits else str)
    reason = " and ".join(reasons)
    return Recomputed(rows, float(np.mean(rows)), float(np.mean(unaided)), reason)


def _bertscore(scorer: Any, segments: Sequence[Segment]) -> Recomputed:
    from bert_score import BERTScorer

    from .models import hub, neural

    name = scorer.model.name
    library = BERTScorer(str(hub.require(name)), scorer.settings["layer"], nthreads=0, idf=bool(scorer.corpus))
    reason = ""
    if neural.config(name).model_type in ("roberta", "gpt2"):
        library._tokenizer = neural.tokenizer(name, prefix_space=True)
        reason = "drops the space before the first word, which is a fault that came with transformers 5"
    if scorer.corpus:
        library.compute_idf(list(scorer.corpus))
    written = [one for one in segments if one.candidate.strip()]  # the library fails on an empty text
    found = iter(
        library.score([one.candidate for one in written], [list(one.references) for one in written])[2].tolist()
        if written
        else ()
    )
    rows = np.array([100 * next(found) if one.candidate.strip() else 0 for one in segments])
    if scorer.settings["rescale"]:
        rows = 100 * (rows - scorer.baseline[0]) / (100 - scorer.baseline[0])
    rows_and_mean = rows.tolist(), float(rows.mean())
    return Recomputed(
        *rows_and_mean, reason=reason, tolerance=_WITH_A_MODEL * (10 if scorer.settings["rescale"] else 1)
    )


_BY_METRIC = {
    "bleu": _bleu,
    "chrf": _chrf,
    "ter": _ter,
    "wer": _error_rate,
    "cer": _error_rate,
    "bertscore": _bertscore,
}
_LIBRARIES = ("sacrebleu", "rouge-score", "bert-score")


def library_of(scorer: Scorer) -> str | None:
    """Name the library that can recompute these scores, with these options. A lowered precision has none."""
    if scorer.equals == "jiwer":  # which Scorelens does not install
        return "jiwer" if find_spec("jiwer") else None
    return None if "precision" in scorer.settings else next(filter(scorer.equals.startswith, _LIBRARIES), None)


def recompute(scorer: Scorer, segments: Sequence[Segment]) -> Recomputed:
    return _BY_METRIC.get(scorer.metric, _rouge)(scorer, segments)
