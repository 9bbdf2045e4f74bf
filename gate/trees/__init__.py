"""A commit checked out, kept to its own code, and set up."""

from gate.trees.errors import WrongCodeError
from gate.trees.job import Job
from gate.trees.tree import Tree, checked_out, shared_dependencies, working_tree

__all__ = ["Job", "Tree", "WrongCodeError", "checked_out", "shared_dependencies", "working_tree"]
