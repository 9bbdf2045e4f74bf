"""The commit that made a case slower."""
