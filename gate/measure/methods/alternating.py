"""One side, then the other. It works for every command."""

from gate.measure.methods.protocol import Method

METHOD = Method("alternating", lambda launches: [launch.run() for launch in launches])
