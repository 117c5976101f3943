"""WER and CER on 100,000 utterances, against jiwer. The utterances are the speech data's, each with a word added so
that none recurs."""

import jiwer

import scorelens

from .common import DATA, seconds, show

UTTERANCES = 100_000


def main() -> None:
    speech = scorelens.load(sorted((DATA / "speech").iterdir()))
    segments = [speech.segment(speech.systems[0], k % len(speech.items)) for k in range(UTTERANCES)]
    outputs = [f"{segment.candidate} {k}" for k, segment in enumerate(segments)]
    references = [f"{segment.references[0]} {k}" for k, segment in enumerate(segments)]
    rows = []
    for metric in ("wer", "cer"):

        def ours(metric: str = metric) -> float | None:
            return (
                scorelens.score(candidates=outputs, references=references, metrics=metric, cache=False).results[0].score
            )

        def theirs(metric: str = metric) -> float:
            return float(100 * getattr(jiwer, metric)(references, outputs))

        assert abs((ours() or 0) - theirs()) < 1e-9
        our_time, their_time = (min(seconds(work) for _ in range(3)) for work in (ours, theirs))
        rows.append([metric, their_time, our_time, their_time / our_time])
    show(["Metric", "jiwer, s", "Scorelens, from lists, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
