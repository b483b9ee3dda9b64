"""The command line: thin commands over the Python API, and what they print."""
