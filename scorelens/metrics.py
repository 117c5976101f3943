"""In a checkout, loads the folder metrics/ under this name. In the wheel, that folder itself stands here."""

import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from metrics import *  # noqa: F403
else:  # by its path, since the name "metrics" may be a file of the user's
    _spec = importlib.util.spec_from_file_location(__name__, Path(__file__).parent.parent / "metrics" / "__init__.py")
    sys.modules[__name__] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[__name__])
