"""Fetch, screen, render and count the candidates that the selection asks for."""
