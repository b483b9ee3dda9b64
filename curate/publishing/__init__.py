"""Publish files as a dataset on the Hugging Face Hub."""
