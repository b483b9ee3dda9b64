"""Check an export against its manifest, from the folder and the tokenizer alone."""
