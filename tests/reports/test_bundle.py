"""The files in reproduce.zip, read with the flags of its command, are the Dataset that was scored."""

import io
import shlex
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st

import scorelens
from scorelens.analysis.comparison.comparison import Comparison
from scorelens.metrics import NO_ANSWER, Dataset, Item, Output
from scorelens.reports import bundle
from scorelens.scoring import Scores
from scorelens.teaching.examples import example
from tests.samples import read_dataset, source

AWKWARD = [
    "",
    " ",
    "a",
    "b",
    "007",
    "None",
    "[1, 2]",
    '["a"]',
    "a, b",
    "x\ny",
    "<think>a</think>b",
    "e\u0301",
    "\u2028",
]
names = st.sampled_from(["1", "01", "a", "A", "id", "system", "a.b", "a, b", "[x]", "é", "reference", "candidate"])
texts = st.sampled_from(AWKWARD)
filled = texts.filter(str.strip)


def tuples(strategy, **limits):
    return st.lists(strategy, max_size=3, **limits).map(tuple)


def pairs(values):
    return st.dictionaries(names, values, max_size=2).map(lambda found: tuple(found.items()))


outputs = st.builds(
    Output,
    st.none() | texts,
    st.none() | tuples(texts),
    st.none() | tuples(names),
    st.none() | tuples(st.floats(-20, 0), min_size=1),
    pairs(st.floats(allow_nan=False, allow_infinity=False)),
    st.none(),
    st.none(),
)


@st.composite
def datasets(draw):
    ids = draw(st.lists(names, min_size=1, max_size=4, unique=True))
    fields = (st.none() | filled, tuples(texts | st.just(NO_ANSWER)), pairs(st.integers(0, 3)), pairs(filled))
    items = tuple(Item(key, *map(draw, fields)) for key in ids)
    systems = draw(st.lists(names, min_size=1, max_size=3, unique=True))
    columns = {system: tuple(draw(outputs) for _ in ids) for system in systems}
    columns[systems[0]] = (draw(outputs)._replace(text="a"), *columns[systems[0]][1:])  # there is something to score
    width = max(len(item.references) for item in items)
    return Dataset(items, columns, tuple(map(str, range(width))), normalized=False)


def as_scored(dataset):
    """Without what no metric can see: blank references, and the order of named values."""
    return [
        (
            system,
            i.id,
            i.source,
            [r for r in i.references if r],
            dict(i.relevant),
            dict(i.tags),
            *o[:4],
            dict(o.numbers),
        )
        for system, column in dataset.outputs.items()
        for i, o in zip(dataset.items, column, strict=True)
    ]


def read_back(comparison):
    archive, flags = zipfile.ZipFile(io.BytesIO(bundle.bundle(comparison))), shlex.split(bundle.command(comparison))
    return read_dataset(
        [source(name, archive.read(name)) for name in flags[2:4]],
        normalize="--no-normalize" not in flags,
        keep_reasoning="--keep-reasoning" in flags,
        group_references=False if "--no-group-references" in flags else None,
    )


@settings(max_examples=200)
@given(datasets())
def test_any_dataset_comes_back(dataset):
    assert as_scored(read_back(Comparison(Scores(dataset, []), [], None, "bootstrap", 0, None))) == as_scored(dataset)


def test_rows_with_no_contexts_score_the_same():
    given_contexts = [None, (), ("the shop opens early",)]
    items = tuple(Item(str(k), "when the shop opens") for k in range(3))
    column = tuple(Output("the shop opens", contexts) for contexts in given_contexts)
    found = scorelens.compare(Dataset(items, {"a": column, "b": column}), "overlap")
    assert scorelens.score(read_back(found), "overlap").to_dict()["results"] == found.scores.to_dict()["results"]


def test_conversations_and_trials_come_back():
    dataset = example("Agent")
    again = read_back(Comparison(Scores(dataset, []), [], None, "bootstrap", 0, None))
    assert (again.items, again.outputs) == (dataset.items, dataset.outputs)
