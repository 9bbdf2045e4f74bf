"""How each harness chooses its cases and takes turns. Reading its results is the job of `gate.reading`."""
