"""Which rows are good or bad, and why?"""

from components import scoring
from components.segment_list import row_view, segment_list
from components.workspace import header, workspace

space = workspace(header("Segments"))
found = scoring.score(space.dataset, space.specs)
if (picked := segment_list(found.scores)) and found.scores.by_metric:
    row_view(found.scores, *picked, key="segments")
scoring.status(found, space.choose_metrics)
