"""How a metric describes itself. Forms, command help, lessons and docs are generated from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from .dataset import Dataset
from .errors import InputError
from .scorer import Scorer, Settings, Value

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Need(Enum):
    """An input that a metric cannot do without; the value lists the Dataset fields that supply it."""

    CANDIDATE = ("text",)
    REFERENCES = ("references",)
    QUESTION = ("source",)
    CONTEXTS = ("contexts", "source")
    PASSAGES = ("contexts",)
    RANKING = ("ranking",)
    JUDGMENTS = ("relevant",)
    LOGPROBS = ("logprobs",)
    CONVERSATIONS = ("turns",)
    EXPECTED_CALLS = ("expected_calls",)
    TRIALS = ("trial_of",)

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class Engine(Enum):
    """What does the work, which decides where it runs and whether the user is asked first."""

    COUNTING = auto()
    MODEL = auto()
    ENDPOINT = auto()
    FUNCTION = auto()  # a user's own

    @property
    def travels(self) -> bool:
        """Whether the work may go to another process. A judge's key and a user's function stay in this one."""
        return self in (Engine.COUNTING, Engine.MODEL)


@dataclass(frozen=True)
class Scale:
    """With `significant`, a number shows at least three digits. A `share` runs from 0 to 1, and shows as a rate."""

    range: str
    higher_is_better: bool | None = True
    percent: bool = True
    unit: str = ""
    significant: bool = False
    share: bool = False
    is_time: bool = False

    @property
    def direction(self) -> str:
        return {True: "higher is better", False: "lower is better", None: "no better direction"}[self.higher_is_better]


PERCENT = Scale("0 to 100")


@dataclass(frozen=True)
class Citation:
    key: str
    authors: str
    year: int
    title: str
    venue: str

    @property
    def short(self) -> str:
        names = [author.split(",")[0] for author in self.authors.split(" and ")]
        return f"{' and '.join(names) if len(names) < 3 else names[0] + ' et al.'}, {self.year}"

    @property
    def bibtex(self) -> str:
        fields = {"author": self.authors, "title": f"{{{self.title}}}", "howpublished": self.venue}
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        return f"@misc{{{self.key},\n{body}  year = {{{self.year}}}\n}}"

    def __str__(self) -> str:
        return f"{self.short}. {self.title}. {self.venue}."


@dataclass(frozen=True)
class Option:
    """A typed setting; the type is that of the default. `suggestions` are offered but not enforced.

    A `document` is JSON: a page gives it a large box, and the command and Python also read it from a file.
    """

    name: str
    default: Value
    help: str
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    suggestions: tuple[str, ...] = ()
    document: bool = False

    def parse(self, text: str) -> Value:
        if isinstance(self.default, bool):
            if text.lower() not in _BOOLEANS:
                raise InputError(f'{self.name} must be true or false, not "{text}".')
            return _BOOLEANS[text.lower()]
        if isinstance(self.default, str):
            if "yes" in self.choices and text.lower() in _BOOLEANS:
                return "yes" if _BOOLEANS[text.lower()] else "no"
            if self.choices and text.lower() not in self.choices:
                raise InputError(f'{self.name} cannot be "{text}". Choose from: {", ".join(self.choices)}.')
            return text.lower() if self.choices else text
        low, high = self.bounds or (0, 1e6)
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        refusal = InputError(f'{self.name} must be {kind} from {low:g} to {high:g}, not "{text}".')
        try:
            number = type(self.default)(text)
        except ValueError:
            raise refusal from None
        if not low <= number <= high:
            raise refusal
        return number


@dataclass(frozen=True, eq=False)
class Metric:
    """Everything about a metric but its arithmetic, which is in `scorer`.

    `scale_of` and `label_of` give a scale and a label that depend on the options. `variants` names common option
    settings. `suits` says whether the metric is worth computing unasked on data that has what it needs, and
    `headline` whether a page shows it first. A metric that is not `additive` sees a system's outputs all at once. With
    `quotes_output`, its explanation shows the whole output, so a page need not. A missing output always fails a metric
    that needs references, unless it `rewards_empty` ones, and with `missing_fails` any other. Only a metric that
    `scores_unanswerable` questions is given them.

    The results of models and endpoints, and of any other metric that is `costly`, are stored in the database. Raise
    `revision` with any change to such a metric's numbers. `plugin` is the file that defines a user's own.
    """

    id: str
    label: str
    family: str
    summary: str
    formula: str
    scorer: type[Scorer]
    needs: tuple[Need, ...] = (Need.CANDIDATE, Need.REFERENCES)
    scale: Scale = PERCENT
    scale_of: Callable[[Settings], Scale] | None = None
    label_of: Callable[[Settings], str] | None = None
    options: tuple[Option, ...] = ()
    variants: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    citation: Citation | None = None
    variant_citations: Mapping[str, Citation] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    differences: tuple[str, ...] = ()
    headline: bool | Callable[[Dataset], bool] = False
    engine: Engine = Engine.COUNTING
    additive: bool = True
    quotes_output: bool = False
    missing_fails: bool = False
    rewards_empty: bool = False
    scores_unanswerable: bool = False
    suits: Callable[[Dataset], bool] = lambda dataset: True
    costly: bool = False
    revision: int = 1
    plugin: Path | None = None

    @property
    def is_stored(self) -> bool:
        return self.costly or self.engine in (Engine.MODEL, Engine.ENDPOINT)

    def lacks(self, dataset: Dataset) -> list[Need]:
        return [need for need in self.needs if not dataset.given & set(need.value)]

    def fits(self, dataset: Dataset) -> bool:
        return not self.lacks(dataset) and self.suits(dataset)

    def leads(self, dataset: Dataset) -> bool:
        affordable = self.engine is Engine.COUNTING or dataset.size <= 100_000
        if not (self.headline and affordable and self.fits(dataset)):
            return False
        return not callable(self.headline) or self.headline(dataset)
