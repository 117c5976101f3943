from metrics import *  # noqa: F403  (in the wheel, metrics/ itself stands here)
