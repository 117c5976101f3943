"""The thread that steers studies with a goal, soon after cards are saved."""

import logging
import threading
import time

from scorelens import ScorelensError, Workspace

_LEAST_REST = 0.5  # seconds
_REST_FOR_WORK = 9  # so steering takes at most a tenth of the process's time
_UNTIL_NEXT_LOOK = 60  # seconds, since a card that is left open ends without any request


def _steer_all(workspace: Workspace) -> bool:
    """Steer each open study that has a goal, and tell whether there is one. Only then are the statistics loaded."""
    from scorelens.workspace import studies

    watched = [study for study in studies.listed(workspace) if study.design.goal and not study.closed]
    for study in watched:
        from scorelens.workspace import steering

        steering.steer(workspace, study.id)
    return bool(watched)


class Steersman:
    def __init__(self) -> None:
        self._is_wanted = threading.Event()
        self._starting = threading.Lock()

    def wake(self, workspace: Workspace) -> None:
        """This returns at once."""
        self._is_wanted.set()
        if self._starting.acquire(blocking=False):
            threading.Thread(target=self._run, args=(workspace,), daemon=True).start()

    def _run(self, workspace: Workspace) -> None:
        has_work = False
        while True:
            self._is_wanted.wait(_UNTIL_NEXT_LOOK if has_work else None)
            self._is_wanted.clear()
            started = time.thread_time()
            try:
                has_work = _steer_all(workspace)
            except ScorelensError:  # the database is away, or a study has just been deleted
                has_work = True
            except Exception:
                logging.getLogger(__name__).exception("A study could not be steered.")
            time.sleep(max(_LEAST_REST, _REST_FOR_WORK * (time.thread_time() - started)))


STEERSMAN = Steersman()
