"""An ordinal embedding of forced choices, for the matrix, tree and map of their analysis."""
