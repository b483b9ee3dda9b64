"""The same jobs on other tools. Each `on_` file is a program of its own."""
