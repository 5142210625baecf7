"""The modules of this package whose properties `audit` runs, in the order of the report."""

MODULES = (
    "basic_inequality",
    # one line for each module
)
