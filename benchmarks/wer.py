"""WER and CER on 100,000 utterances, against jiwer. The utterances are the speech data's, each with a word added so
that none recurs."""

from functools import partial

import jiwer

import scorelens

from .common import DATA, seconds, show

UTTERANCES = 100_000


def main() -> None:
    speech = scorelens.load(sorted((DATA / "speech").iterdir()))
    segments = [speech.segment(speech.systems[0], k % len(speech.items)) for k in range(UTTERANCES)]
    outputs = [f"{segment.candidate} {k}" for k, segment in enumerate(segments)]
    references = [f"{segment.references[0]} {k}" for k, segment in enumerate(segments)]
    dataset, rows = scorelens.load(candidates=outputs, references=references), []
    for metric in ("wer", "cer"):
        peer = partial(getattr(jiwer, metric), references, outputs)
        loaded = partial(scorelens.score, dataset, metric, cache=False)
        from_lists = partial(scorelens.score, candidates=outputs, references=references, metrics=metric, cache=False)
        assert abs((loaded().results[0].score or 0) - 100 * peer()) < 1e-9
        theirs, scoring, whole = (min(seconds(work) for _ in range(3)) for work in (peer, loaded, from_lists))
        rows.append([metric, theirs, scoring, theirs / scoring, whole, theirs / whole])
    show(["Metric", "jiwer, s", "Scoring, s", "Ratio", "With reading the lists, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
