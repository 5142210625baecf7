import gc
import os

from sparsecheck.runner import SINGLE_THREADED

# The tests run one to a core.
os.environ.update(SINGLE_THREADED)
# With every library loaded, collecting garbage at the default pace takes a noticeable share of the time.
gc.set_threshold(50_000)
