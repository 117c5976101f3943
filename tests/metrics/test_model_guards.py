"""A model that would give meaningless scores is refused, and one that cannot be had says why."""

import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from scorelens.metrics import UnavailableError, hub
from scorelens.metrics.models import neural
from tests.samples import SMALL_BERT, SMALL_GPT, near, result

OUTPUTS, REFERENCES = ["a dog ran home", "it rains"], ["the hound went back", "rain is falling"]


@pytest.fixture
def copy_of(model, tmp_path):
    """Makes a folder of links to a model's files."""

    def make(name, folder, without=()):
        ignore = shutil.ignore_patterns(*without)
        return shutil.copytree(hub.require(model(name)), tmp_path / folder, ignore=ignore, copy_function=os.symlink)

    return make


def test_a_folder_with_no_tokenizer_files_is_refused(copy_of):
    folder = copy_of(SMALL_BERT, "own", without=["tokenizer*", "vocab*"])
    with pytest.raises(UnavailableError, match="no tokenizer files"):
        result(f"bertscore:model={folder},layer=5", OUTPUTS, REFERENCES)


def test_the_architecture_comes_from_the_config_and_not_the_path(copy_of):
    renamed = result(f"bertscore:model={copy_of(SMALL_BERT, 'checkpoint5000')},layer=5", OUTPUTS, REFERENCES)
    assert renamed.rows == near(result(f"bertscore:model={SMALL_BERT}", OUTPUTS, REFERENCES).rows.tolist(), 1e-4)


def test_a_real_t5_equals_bert_score(copy_of):
    from bert_score import score

    folder = copy_of("google-t5/t5-small", "t5-small")
    expected = score(OUTPUTS, REFERENCES, model_type=str(folder), num_layers=4)[2]
    assert result(f"bertscore:model={folder},layer=4", OUTPUTS, REFERENCES).rows == near(
        (100 * expected).tolist(), 1e-3
    )


def test_perplexity_needs_a_causal_model_with_a_trained_head(model, copy_of):
    with pytest.raises(UnavailableError, match="not a causal language model"):
        result(f"perplexity:model={model(SMALL_BERT)}", OUTPUTS)
    folder = copy_of(SMALL_GPT, "headless", without=["config.json"])
    config = neural.config(SMALL_GPT)
    config.tie_word_embeddings = False  # so the head is no longer the embeddings, and the file has none
    config.save_pretrained(folder)
    with pytest.raises(UnavailableError, match="no trained weights for lm_head"):
        result(f"perplexity:model={folder}", OUTPUTS)


def test_a_tokenizer_that_needs_sentencepiece_says_so(copy_of):
    folder = copy_of("google-t5/t5-small", "own", without=["tokenizer.json"])
    with pytest.raises(UnavailableError, match="pip install sentencepiece"):
        result(f"bertscore:model={folder},layer=4", OUTPUTS, REFERENCES)


class Gate(BaseHTTPRequestHandler):
    """Answers as the Hub does for a gated model."""

    def do_GET(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo")
        self.end_headers()

    def log_message(self, *_):
        pass


def test_a_gated_model_says_how_to_get_access(monkeypatch):
    import huggingface_hub.hf_api

    with HTTPServer(("127.0.0.1", 0), Gate) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(UnavailableError, match=r"is gated\. Accept its terms"):
            hub.fetch("someone/gated")
        server.shutdown()
