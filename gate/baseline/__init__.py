"""Which stored runs a run is held against, and their table. Pure."""
