"""Users' data and coefficients, from files or from memory, as validated float64 arrays."""
