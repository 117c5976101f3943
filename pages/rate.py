"""The one page that a rater sees."""

from components.ratings import rater_entry
from components.ratings.rating_card import rating_card
from components.shell import text, visitor

study, rater = rater_entry.named_rater() if visitor.is_owner() else rater_entry.linked_rater()
text.note(f"Rating as {rater.name}. {study.design.guidelines}")
rating_card(rater)
