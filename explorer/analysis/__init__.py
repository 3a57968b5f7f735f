"""What a result means: reports, verdicts in words, maps and names."""
