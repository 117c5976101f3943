"""Putting to a judge the question that people were asked."""

from dataclasses import replace

from scorelens.metrics import PASS, PRESETS, Dimension, InputError, Spec, Value, flag, parse
from scorelens.questions import DIMENSIONS, KINDS, labels
from scorelens.ratings import Ratings


def question_asked(ratings: Ratings, name: str, question: str = "") -> Dimension:
    """Imported ratings have no wording, so theirs is the `question` given, or the usual one of that name, or none."""
    if asked := next((dimension for dimension in ratings.asked if dimension.name == name), None):
        return replace(asked, question=question or asked.question)
    kind, points = ratings.kinds.get(name, "scale"), ratings.scales[name]
    usual = DIMENSIONS.get(name.lower())
    if kind == labels.NAME:
        usual = Dimension(name, f'Does the label "{name}" apply to it?', ())
    elif not (usual and usual.kind == kind):
        usual = Dimension(name, KINDS[kind].example.question if kind == "preference" else "", ("Lowest", "Highest"))
    if kind == "scale":
        if points != tuple(range(1, len(points) + 1)) or len(points) < 2:
            raise InputError(f"A judge rates in whole points from 1 up, and {name} is {ratings.scale_text(name)}.")
        usual = usual.resized(len(points))
    return Dimension(name, question or usual.question, usual.anchors, name in ratings.lower_is_better, kind)


def judge_of(asked: Dimension, ratings: Ratings, **options: Value) -> Spec:
    """`options` are those that do not change the question, such as the judge's name."""
    if asked.kind == "spans":
        raise InputError(
            f"A judge can answer scales, yes/no questions and preferences. It cannot mark errors, as {asked.name} "
            "requires."
        )
    if asked.kind == labels.NAME:
        asked = replace(asked, kind="yes_no")
        options = {"examples": asked.examples, **options}
    if not asked.question:
        unknown = f"Scorelens does not know how the question on {asked.name} was worded."
        raise InputError(f"{unknown} Give the question", flag("question"), ".")
    seen = {"show_reference": ratings.saw_references, "show_system_prompt": ratings.saw_system_prompts}
    options = {"dimension": asked.name, **seen, **options}
    if asked.kind == "preference":
        return parse("judge-preference").with_options(question=asked.question, **options)
    if asked not in (PASS, *PRESETS.values()):
        anchors = "|".join(anchor.replace("|", "/") for anchor in asked.anchors if asked.kind != "yes_no")
        options |= {"question": asked.question, "anchors": anchors, "kind": asked.kind}
    return parse("judge").with_options(higher_is_better=not asked.lower_is_better, **options)
