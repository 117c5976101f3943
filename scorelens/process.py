"""The process's memory."""

import ctypes
import gc
import platform

from sacrebleu.tokenizers import tokenizer_13a, tokenizer_re, tokenizer_ter

_TOKENIZERS = (tokenizer_13a.Tokenizer13a, tokenizer_re.TokenizerRegexp, tokenizer_ter.TercomTokenizer)


def collect_garbage_rarely() -> None:
    """At Python's usual rate, a third of the time to load a large evaluation goes on looking for garbage in it.
    This is for Scorelens's own processes; a program that imports it keeps its own rate."""
    gc.set_threshold(20_000)


def release_memory() -> None:
    """Give back what an evaluation that was closed still holds."""
    for tokenizer in _TOKENIZERS:  # each remembers its last 65,536 texts
        tokenizer.__call__.cache_clear()
    gc.collect()  # a Dataset and its scores refer to each other
    if platform.libc_ver()[0] == "glibc":  # which keeps what each thread has freed
        ctypes.CDLL(None).malloc_trim(0)
