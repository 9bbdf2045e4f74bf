"""The functions that made a case slower."""
