"""One parallel pass that stores narrow facts about every record."""
