"""Models that answer a question about a text: a GGUF in a subprocess, or servers."""
