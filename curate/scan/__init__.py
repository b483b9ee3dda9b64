"""Stage 3: one parallel pass that stores narrow facts about every record."""
