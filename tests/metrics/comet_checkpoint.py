"""Run by COMET's interpreter. It has the library build two tiny models with seeded weights, in the folder given."""

import string
import sys
from pathlib import Path

import pytorch_lightning as lightning
import torch
import transformers
import yaml
from comet.models import ReferencelessRegression, RegressionMetric

folder = Path(sys.argv[1])
encoder = folder / "encoder"
encoder.mkdir()
letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase), *string.punctuation]
(encoder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]))
transformers.BertTokenizerFast(str(encoder / "vocab.txt")).save_pretrained(encoder)
sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
transformers.BertConfig(vocab_size=len(letters) + 5, initializer_range=0.5, **sizes).save_pretrained(encoder)
for name, kind in (("with", RegressionMetric), ("without", ReferencelessRegression)):
    lightning.seed_everything(0)
    model = kind(encoder_model="BERT", pretrained_model=str(encoder), hidden_sizes=[16], load_pretrained_weights=False)
    (folder / name / "checkpoints").mkdir(parents=True)
    settings = dict(model.hparams)
    stored = {"state_dict": model.state_dict(), "hyper_parameters": settings}
    torch.save(stored | {"pytorch-lightning_version": lightning.__version__}, folder / name / "checkpoints/model.ckpt")
    (folder / name / "hparams.yaml").write_text(yaml.dump(settings))
