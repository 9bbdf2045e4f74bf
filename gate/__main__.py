"""`python -m gate`."""

import sys

from gate.cli import program

sys.exit(program())
