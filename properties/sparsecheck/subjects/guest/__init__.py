"""What runs beside the code under test: loading it, calling it and reading what it returns.

The same modules serve calls in this process and in a worker. A worker may run in someone else's environment,
so they need only Python 3.7 and NumPy, import each other relatively, and exchange only built-in types.
"""
