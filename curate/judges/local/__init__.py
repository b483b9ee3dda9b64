"""A GGUF model, run by llama-cpp-python in a subprocess."""
