"""The data, timing and tables that the benchmarks share."""

import gc
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from tabulate import tabulate

import scorelens
from scorelens.metrics import Dataset

T = TypeVar("T")
DATA = Path(__file__).parent.parent.parent / "shared" / "data"
WMT_FILES = sorted(DATA.glob("wmt22-en-de/general*"))
OVERLAP_METRICS = ["bleu", "chrf", "ter", "rouge1", "rouge2", "rougeL"]


def wmt() -> Dataset:
    return scorelens.load(WMT_FILES)


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # or the work pays for what was loaded before it
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_new_process(function: Callable[..., T], *arguments: Any) -> T:
    """So that no tokeniser's or stemmer's memory carries over from one measurement to the next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(tabulate(list(rows), header, "github", floatfmt=".3g"), end="\n\n", flush=True)
