"""Text as people write and read it: encodings, misspellings, units, ranges and documents."""
