"""The Workspace itself."""

import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from scorelens.metrics import (
    NO_JUDGE,
    REGISTRY,
    Dataset,
    Endpoint,
    Engine,
    Spec,
    UnavailableError,
    counted,
    plugins,
    require_known,
    wordnet,
)
from scorelens.scoring import Run
from scorelens.scoring.jobs import Job, Jobs
from scorelens.scoring.stores import StatsCache
from scorelens.scoring.workers import Worker
from scorelens.settings import Settings, judge_key

if TYPE_CHECKING:
    from scorelens.storage import Database

JUDGES = "judges"


class Workspace:
    """One installation's settings, database, workers and caches. Each is opened when it is first needed.

    Every function uses `Workspace.default()`, which the app uses too, unless it is given another as `workspace`.
    """

    __slots__ = ("__dict__", "_check")  # the check is the one thing that a guarded view does not share

    def __init__(self, settings: Settings | None = None) -> None:
        self._check: Callable[[], None] = lambda: None
        self.settings = settings or Settings.read()
        self.jobs = Jobs(self.run, self.settings.scheduler)
        self.card_worker = Worker(niceness=0)
        self.typed_keys: dict[tuple[str, str], str] = {}  # of judges, by name and address; never written down
        self._db: Database | None = None
        self._has_plugins = False
        self._opening = threading.RLock()

    @staticmethod
    def default() -> "Workspace":
        """The one that the environment and secrets.toml describe."""
        return Workspace.of(Settings.read())

    @staticmethod
    def of(settings: Settings) -> "Workspace":
        """This process's one Workspace with these settings."""
        with _choosing:
            return _workspace_of(settings)

    def guarded(self, check: Callable[[], None]) -> "Workspace":
        """The same Workspace for someone whose rights can end. `check` runs at each use of the database, and raises
        to refuse it."""
        view = Workspace.__new__(Workspace)
        view.__dict__, view._check = self.__dict__, check
        return view

    def check_access(self) -> None:
        self._check()

    def resume(self, job: Job) -> None:
        """Give the go-ahead for a download, a long run or a judge's calls."""
        self._check()
        self.jobs.resume(job)

    def cancel(self, signal: threading.Event) -> None:
        """Takes a job's `cancel`: a button that held the job itself would keep its Dataset in memory."""
        self._check()
        signal.set()

    def fetch_wordnet(self) -> None:
        self._check()
        wordnet.fetch()
        self.jobs.forget(REGISTRY["meteor"].family)

    @property
    def db(self) -> "Database":
        from scorelens.storage import Database  # SQLAlchemy would slow the start of a command that only counts

        self._check()
        with self._opening:
            self._db = self._db or Database(self.settings.database)
        return self._db

    def load_plugins(self) -> None:
        """Register the metrics of installed packages, and of the files in the settings."""
        with self._opening:
            if not self._has_plugins:
                plugins.load_installed()
                plugins.load_files(self.settings.plugins)
                self._has_plugins = True

    def judges(self) -> list[Endpoint]:
        """The one in the environment, if there is one, and then those that were set up by name."""
        named = (
            Endpoint(url, model, self.typed_keys.get((name, url)) or judge_key(name), name=name)
            for name, url, model in self.db.preference(JUDGES) or ()
        )
        return [*filter(None, [Endpoint.from_environment()]), *named]

    def judge(self, name: str = "") -> Endpoint:
        """Without a name, the first. That of the environment needs no database."""
        if not name and (found := Endpoint.from_environment()):
            return found
        if not (known := {judge.name: judge for judge in self.judges()}):
            raise UnavailableError(NO_JUDGE)
        require_known("judge", filter(None, [name]), filter(None, known))
        return known.get(name) or next(iter(known.values()))

    def run(self, dataset: Dataset, spec: Spec, store: bool = True) -> Run:
        """Work on one metric. With `store`, it takes what is stored, and stores what it counts."""

        def on_disk() -> StatsCache:
            return StatsCache(self.settings.cache_folder, self.settings.cache_mb * 10**6)

        if not store:
            return Run(dataset, spec, judges=self.judge)
        metric = counted(spec, dataset).metric
        if not metric.is_stored:  # a user's function may depend on more than its file, so it is not cached
            return Run(dataset, spec, on_disk() if metric.engine is Engine.COUNTING else None)
        from scorelens.scoring.stored_results import StoredResults

        old_cache = on_disk() if metric.id == "judge" else None
        return Run(dataset, spec, StoredResults(lambda: self.db), old_cache, self.judge)

    def close(self) -> None:
        """Stop the workers, and close the database's connections."""
        self.jobs.close()
        self.card_worker.shutdown()
        if self._db:
            self._db.engine.dispose()


_choosing = threading.Lock()
_workspace_of = cache(Workspace)
