"""One module or folder for each format of results. `gate.reading.protocol` says what it holds."""
