"""COCO captions: the annotations, and a system's results."""

from ..file import File, Record
from ..table import UNNAMED
from .format import Format, Records

_RESULT_FIELDS = {"image_id", "caption", "id", "score", "file_name"}


def _captions(file: File) -> list[Record]:
    annotations = file.first.get("annotations")
    return annotations if isinstance(annotations, list) else file.records


def _recognises(file: File) -> bool:
    first = next(iter(_captions(file)), None)
    if not isinstance(first, dict) or not {"image_id", "caption"} <= first.keys():
        return False
    # A table of image ids and captions may hold more texts, such as each system's.
    others = first.keys() - _RESULT_FIELDS
    holds_more = any(file.known(name) or isinstance(first[name], list) or " " in str(first[name]) for name in others)
    return "annotations" in file.first or not holds_more


def _read(file: File) -> Records:
    by_image: dict[str, list[str]] = {}
    for caption in _captions(file):
        by_image.setdefault(caption["image_id"], []).append(caption["caption"].strip())
    several = sum(len(set(texts)) > 1 for texts in by_image.values()) > len(by_image) / 2
    if "annotations" not in file.first and not several:
        rows = [{"image_id": caption["image_id"], UNNAMED: caption["caption"].strip()} for caption in _captions(file)]
        return Records(rows, roles={"image_id": "id"})
    return Records(
        [{"image_id": image, "reference": texts} for image, texts in by_image.items()],
        roles={"image_id": "id"},
        notes=["COCO's own scorer lower-cases captions and drops punctuation first, so its figures differ from these."],
        optional_items=True,
    )


FORMATS = (
    Format(
        "coco",
        "COCO captions",
        "Annotations and results join by `image_id`. Images that no system captioned are left out.",
        _recognises,
        _read,
    ),
)
