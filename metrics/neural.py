"""Loading and running transformer models. torch is imported only when one is used."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from . import hub
from .dataset import Dataset
from .errors import UnavailableError
from .scorer import Scorer

LIBRARIES = ("transformers",)
BATCH_TOKENS = 2048


def pin_model(scorer: Scorer, dataset: Dataset) -> str:
    """Put the scorer's model and its revision in the signature."""
    (model,) = scorer.models(scorer.settings, dataset)
    scorer.settings.update(model=model, revision=hub.revision(model))
    return model


@cache
def device() -> Any:
    """A GPU or Apple's MPS if there is one."""
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def loading(model: str) -> Iterator[tuple[Any, str]]:
    """Gives the transformers module and the model's folder, and words what goes wrong for the user."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers, str(hub.require(model))
    except (OSError, ValueError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise UnavailableError(f'The model "{model}" cannot be used for this metric: {reason}') from error


@lru_cache(maxsize=4)
def tokenizer(model: str, prefix_space: bool = False) -> Any:
    with loading(model) as (transformers, folder):
        options = {"add_prefix_space": True} if prefix_space else {}
        return transformers.AutoTokenizer.from_pretrained(folder, **options)


@lru_cache(maxsize=3)
def network(model: str, auto_class: str) -> Any:
    with loading(model) as (transformers, folder):
        loaded = getattr(transformers, auto_class).from_pretrained(folder, dtype="float32")
        return loaded.to(device()).eval()


def token_limit(tokenizer: Any, network: Any) -> int:
    """The most tokens the model can read. A tokenizer may not know, so the config has a say."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    # RoBERTa-like models number their positions from after the padding id.
    reserved = getattr(getattr(network, "embeddings", None), "padding_idx", -1) + 1
    limit = min(tokenizer.model_max_length, positions - reserved if positions > 0 else 10**9)
    return int(limit) if limit < 10**6 else 512


def forward(network: Any, inputs: Sequence[Mapping[str, list[int]]]) -> list[Any]:
    """The model's first output for each input, run in batches of like length."""
    import torch

    lengths = [len(encoded["input_ids"]) for encoded in inputs]
    waiting = sorted(range(len(inputs)), key=lengths.__getitem__, reverse=True)
    outputs: list[Any] = [None] * len(inputs)
    while waiting:
        longest = lengths[waiting[0]]
        batch = [k for k in waiting[: max(1, BATCH_TOKENS // longest)] if lengths[k] >= 0.85 * longest]
        waiting = waiting[len(batch) :]
        fill = {"input_ids": network.config.pad_token_id or 0}
        tensors = {
            name: torch.tensor(
                [inputs[k][name] + [fill.get(name, 0)] * (longest - lengths[k]) for k in batch], device=device()
            )
            for name in inputs[batch[0]]
        }
        with torch.no_grad():
            for k, output in zip(batch, network(**tensors)[0].float().cpu(), strict=True):
                outputs[k] = output[: lengths[k]] if output.ndim == 2 else output
    return outputs
