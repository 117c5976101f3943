"""Which rows are good or bad, and why?"""

from components import scoring
from components.segment_list import segment_list
from components.workspace import header, workspace

space = workspace(header("Segments"))
found = scoring.score(space.dataset, space.specs)
segment_list(found.scores)
scoring.status(found, space.choose_metrics)
