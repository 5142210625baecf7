import os

from sparsecheck.runner import SINGLE_THREADED

# The tests run one to a core.
os.environ.update(SINGLE_THREADED)
