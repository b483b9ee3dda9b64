"""The Python API, which the commands are thin wrappers of. `curate` exports its names."""
