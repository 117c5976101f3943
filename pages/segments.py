"""Which rows are good or bad, and why?"""

from components.evaluate.segment_list import segment_list
from components.evaluate.view import evaluation_view
from components.ratings import study_picker
from components.scores import scoring
from components.shell.toolbar import header

view = evaluation_view(header("Segments"))
found = scoring.score(view.dataset, view.specs)
segment_list(found.scores, study_picker.marked_errors_of(view))
scoring.status(found, view.choose_metrics)
