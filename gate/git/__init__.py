"""Running git, without touching the user's working tree, index or HEAD."""

from gate.git.command import Git
from gate.git.lineage import Lineage
from gate.git.repository import Repository
from gate.git.scratch import Scratch

__all__ = ["Git", "Lineage", "Repository", "Scratch"]
