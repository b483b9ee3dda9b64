"""A dialect turns one decoded record into a conversation."""
