"""Each module has a `run(bench, results)`, and its docstring says what it times."""
