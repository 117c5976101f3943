"""Rates as many raters at once, sending each card twice and printing it once it is acknowledged."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from scorelens.storage import Database
from scorelens.studies import assignment, cards, raters, store


def work(db, token):
    rater = raters.by_token(db, token)
    while (progress := assignment.advance(db, rater)).current is not None:
        task = progress.met[progress.current][0]
        (output,), value = store.tasks(db, rater.study_id)[task], task % 5 + 1
        for _ in range(2):
            cards.submit(db, rater, task, {output: dict.fromkeys(progress.study.design.points, value)})
        os.write(1, f"{rater.name} {output} {value}\n".encode())


if __name__ == "__main__":
    database, tokens = Database(sys.argv[1]), sys.argv[2:]
    with ThreadPoolExecutor(len(tokens)) as pool:
        list(pool.map(work, [database] * len(tokens), tokens))
