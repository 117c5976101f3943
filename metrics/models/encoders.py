"""BERTScore's encoders: the layer and baseline that bert-score tuned for each, and loading one up to that layer."""

import ast
import csv
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.scorer import Floats
from . import neural

_T5_FAMILY = ("t5", "mt5", "umt5")


def _package() -> Path:
    spec = find_spec("bert_score")
    return Path(str(spec and spec.origin)).parent


@cache
def tuned_layers() -> dict[str, int]:
    """bert-score's table of layers, read from its source because importing it would load torch."""
    statements = ast.parse((_package() / "utils.py").read_bytes()).body
    table = next(s for s in statements if isinstance(s, ast.Assign) and ast.unparse(s.targets[0]) == "model2layers")
    return dict(ast.literal_eval(table.value))


def baseline(language: str, model: str, layer: int) -> Floats | None:
    """The F, precision and recall of unrelated sentences, on 0-100."""
    path = _package() / "rescale_baseline" / language / f"{model}.tsv"
    if not (language.isalpha() and model in tuned_layers() and path.is_file()):
        return None
    rows = csv.DictReader(path.read_text().splitlines())
    return next((100 * np.array([row[k] for k in "FPR"], float) for row in rows if row["LAYER"] == str(layer)), None)


def _keep_layers(network: Any, count: int) -> None:
    """Drop the layers above the one that gives the embeddings, as bert-score does."""
    if network.config.model_type in ("albert", "xlm"):  # these loop over a number, not a list
        network.config.num_hidden_layers = network.n_layers = count
        return
    for holder in (network, getattr(network, "encoder", None), getattr(network, "transformer", None)):
        for name in ("layer", "layers", "block"):
            if hasattr(holder, name):
                setattr(holder, name, getattr(holder, name)[:count])
                return
    raise InputError(f"BERTScore cannot use a {network.config.model_type} model. Choose an encoder such as roberta.")


@lru_cache(maxsize=2)
def encoder(model: neural.Model, layer: int, revision: str) -> tuple[Any, Any]:
    """bert-score's own loader is not used: it takes any model with "t5" in its path for T5."""
    config = neural.config(model.name)
    if layer > config.num_hidden_layers:
        raise InputError(f'"{model.name}" has {config.num_hidden_layers} layers, so there is no layer {layer}.')
    network = neural.load(model, "AutoModelForTextEncoding" if config.model_type in _T5_FAMILY else "AutoModel")
    if hasattr(network, "decoder") and hasattr(network, "encoder"):
        network = network.encoder
    _keep_layers(network, layer)
    neural.on_device(network, model)
    # bert-score passes add_prefix_space to encode(), where transformers 5 ignores it.
    byte_level = config.model_type in ("roberta", "gpt2")
    return neural.tokenizer(model.name, prefix_space=byte_level), network
