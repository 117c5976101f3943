"""BERTScore with roberta-large on 100 rows and 3 systems, against bert-score and the matrix-multiply floor."""

import torch
from bert_score import BERTScorer

import scorelens
from scorelens.metrics import hub

from .common import seconds, show, wmt

LAYERS, WIDTH = 17, 1024


def _floor(tokens: int) -> float:
    """A layer's four attention projections and two feed-forward products, over every token with no padding."""
    shapes = [(WIDTH, WIDTH)] * 4 + [(WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
    products = [(torch.randn(tokens, rows), torch.randn(columns, rows)) for rows, columns in shapes]
    return LAYERS * min(seconds(lambda: [torch.nn.functional.linear(x, w) for x, w in products]) for _ in range(3))


def main() -> None:
    dataset = wmt().narrow(["Online-A", "Online-B", "PROMT"], ["A"]).take(range(100))
    metric = "bertscore:model=roberta-large"
    scorelens.score(None, metric, candidates=["load"], references=["the model"], cache=False)
    ours = seconds(lambda: scorelens.score(dataset, metric, cache=False))
    peer = BERTScorer(model_type=str(hub.require("roberta-large")), num_layers=LAYERS)
    references = [item.references[0] for item in dataset.items]
    systems = [[output.text for output in outputs] for outputs in dataset.outputs.values()]
    theirs = seconds(lambda: [peer.score(texts, references) for texts in systems])
    distinct = {*references, *(text for texts in systems for text in texts)}
    floor = _floor(sum(len(peer._tokenizer.encode(f" {text}")) for text in distinct))
    show(
        ["bert-score per system, s", "Floor, s", "Scorelens, s", "Ratio", "Times the floor"],
        [(theirs, floor, ours, theirs / ours, ours / floor)],
    )


if __name__ == "__main__":
    main()
