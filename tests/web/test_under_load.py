import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import scorelens
from scorelens.workspace import gathered, raters
from tests.load import Log, rate_together
from tests.rating import study_of
from tests.server import Server


@pytest.mark.slow
def test_kills_under_load_lose_and_double_nothing(workspace, database_url, tmp_path):
    """One server on SQLite, and two over PostgreSQL. Each is killed with requests on their way, twice in all."""
    study = study_of(workspace, scorelens.load(candidates=[f"text {k}" for k in range(400)]))
    team = {rater.name: rater.token for rater in (raters.invite(workspace, study.id, str(k)) for k in range(60))}
    count = 1 if database_url.startswith("sqlite") else 2
    servers = [Server(tmp_path / f"server{k}", SCORELENS_DATABASE_URL=database_url).start() for k in range(count)]
    log = Log()
    with ThreadPoolExecutor(1) as pool:
        rating = pool.submit(rate_together, [s.url for s in servers], list(team.values()), 400, lambda: 0.01, log)
        try:
            for server, cards in ((servers[0], 200), (servers[-1], 600)):
                while len(log.waits) < cards and not rating.done():
                    time.sleep(0.01)
                server.restart()
            rating.result(120)
        finally:
            for server in servers:
                server.kill()
    record = gathered.record(workspace, study)
    stored = Counter((team[row.rater], row.output, row.dimension, row.value) for row in record.itertuples())
    assert (stored, set(record["revision"])) == (Counter(log.acknowledged), {1})
    assert set(record.groupby(["output", "dimension"]).size()) == {3}
    assert (len(record), log.retries > 0) == (400 * 3 * 2, True)
