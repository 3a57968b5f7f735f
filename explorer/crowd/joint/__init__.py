"""Answers and features in one model: people decide what the clusters are, and features carry that to other items."""
