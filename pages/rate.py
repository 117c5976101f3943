"""The one page that a rater sees."""

from components import rater_entry, text, visitor
from components.rating_card import rating_card

study, rater = rater_entry.named_rater() if visitor.is_owner() else rater_entry.linked_rater()
text.note(f"Rating as {rater.name}. {study.design.guidelines}")
rating_card(rater)
