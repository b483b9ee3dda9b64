"""What a recipe asks of text: names, control tokens, routers, system prompts and template."""
