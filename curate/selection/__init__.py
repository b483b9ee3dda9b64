"""Stage 4: rank each source's pool and walk it until the budget is met."""
