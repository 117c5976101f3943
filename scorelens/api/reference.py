"""Prints docs/python-api.md. It reads the source, so that type aliases keep their names."""

import ast
import inspect
import re
import textwrap
from collections.abc import Collection, Iterator
from typing import Any

import scorelens
from scorelens.analysis.agreement import Agreement, DimensionAgreement
from scorelens.analysis.comparison import Comparison
from scorelens.analysis.correlation import Correlations
from scorelens.analysis.diagnosis import Diagnosis
from scorelens.analysis.slices import Slice, Slices
from scorelens.analysis.verdict import Pair
from scorelens.metrics import Dataset, Item, Output
from scorelens.ratings import Ratings
from scorelens.scoring import Result, Scores

from .stored import Saved, SavedEvaluation, SavedStudy

_HEAD = """# Python reference

<!-- Generated from the code by `make docs`. -->

[Command line and Python](command-line-and-python.md#python) has examples. `File` is a path. `Tabular` is a path, a
list of paths, a DataFrame or a list of dicts. `Metrics` is one [METRIC string](metrics.md) or a list of them.
"""
_TABLES = "to_dict to_frame"
# Beside its fields, the members of each type that programs use.
_TYPES: dict[type, str] = {
    Dataset: "systems narrow take",
    Item: "",
    Output: "",
    Scores: f"results notes rows_frame {_TABLES}",
    Result: "metric score n rows details notes",
    Comparison: f"pairs notes {_TABLES}",
    Pair: "significant",
    Slices: _TABLES,
    Slice: "",
    Diagnosis: f"sentence rows_frame {_TABLES}",
    Ratings: "dimensions systems raters by_rater",
    Agreement: _TABLES,
    DimensionAgreement: "alpha interval sentence notes",
    Correlations: f"notes between_metrics {_TABLES}",
    Saved: "to_dict",
    SavedEvaluation: "",
    SavedStudy: "",
}


def _code(node: ast.AST) -> str:
    """Without the quotes around a type, or the body of a default that is a function."""
    return re.sub(r"lambda .*?: None", "...", re.sub(r"'([^']*[A-Z][^']*)'", r"\1", ast.unparse(node)))


def _signature(function: ast.FunctionDef) -> str:
    is_property = any("property" in ast.unparse(decorator) for decorator in function.decorator_list)
    parameters = re.sub(r"^self(, )?", "", _code(function.args))
    returned = _code(function.returns) if function.returns else "None"
    return f"{function.name}: {returned}" if is_property else f"{function.name}({parameters}) -> {returned}"


def _members(kind: ast.ClassDef, shown: Collection[str]) -> Iterator[str]:
    for node in kind.body:
        if isinstance(node, ast.AnnAssign):
            yield f"{_code(node.target)}: {_code(node.annotation)}"
        elif isinstance(node, ast.FunctionDef) and node.name in shown:
            remark = " ".join((ast.get_docstring(node) or "").split())
            yield f"{_signature(node)}  # {remark}" if remark else _signature(node)


def _entry(title: str, described: Any, shown: str = "") -> str:
    node = ast.parse(inspect.getsource(described)).body[0]
    assert isinstance(node, ast.ClassDef | ast.FunctionDef)
    lines = _members(node, shown.split()) if isinstance(node, ast.ClassDef) else [_signature(node)]
    code = "\n".join(textwrap.fill(line, 116, subsequent_indent="    ") for line in lines)
    return "\n\n".join(filter(None, [f"### `{title}`", ast.get_docstring(node), code and f"```text\n{code}\n```"]))


def reference() -> str:
    public = {name: getattr(scorelens, name) for name in scorelens.__all__}
    functions = [_entry(name, value) for name, value in public.items() if inspect.isfunction(value)]
    classes = [
        _entry(name, value, "__init__ default close") for name, value in public.items() if inspect.isclass(value)
    ]
    results = [_entry(f"{kind.__module__}.{kind.__name__}", kind, shown) for kind, shown in _TYPES.items()]
    return (
        "\n\n".join([_HEAD.strip(), "## Functions", *functions, "## Classes", *classes, "## Results", *results]) + "\n"
    )


if __name__ == "__main__":
    print(reference(), end="")
