"""Chat templates and tokenizers that give what transformers gives, without transformers."""
