"""Rates as many raters at once, sending each card twice and printing it once it is acknowledged."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from scorelens import Settings
from scorelens.workspace import Workspace, assignment, cards, raters, studies


def work(workspace, token):
    rater = raters.by_token(workspace, token)
    while (progress := assignment.advance(workspace, rater)).current is not None:
        task = progress.met[progress.current][0]
        (output,), value = studies.tasks(workspace, rater.study_id)[task], task % 5 + 1
        for _ in range(2):
            cards.submit(workspace, rater, task, {output: dict.fromkeys(progress.study.design.points, value)})
        os.write(1, f"{rater.name} {output} {value}\n".encode())


if __name__ == "__main__":
    workspace, tokens = Workspace(Settings(database_url=sys.argv[1])), sys.argv[2:]
    with ThreadPoolExecutor(len(tokens)) as pool:
        list(pool.map(work, [workspace] * len(tokens), tokens))
