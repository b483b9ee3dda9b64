"""Rank each source's pool and walk it until the budget is met."""
