"""SQuAD's own files, and the many data sets that copy their layout."""

from ..file import File
from .format import Format, Records


def _recognises(file: File) -> bool:
    articles = file.first.get("data")
    return isinstance(articles, list) and any(isinstance(a, dict) and "paragraphs" in a for a in articles[:1])


def _read(file: File) -> Records:
    questions = [
        (article, question)
        for article in file.first["data"]
        for paragraph in article["paragraphs"]
        for question in paragraph["qas"]
    ]
    rows = [
        {"id": q["id"], "source": q["question"], "answers": [answer["text"] for answer in q["answers"]]}
        for _, q in questions
    ]
    return Records(rows, tags=[{"title": article.get("title")} for article, _ in questions])


FORMATS = (
    Format("squad", "SQuAD questions", "Questions and answers. Predictions are `{id: answer}`.", _recognises, _read),
)
