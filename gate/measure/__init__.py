"""Two sides in, rounds out. The caller says when to stop."""
