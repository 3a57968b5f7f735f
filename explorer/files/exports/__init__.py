"""Answers in: the exports of Mechanical Turk, Label Studio, Toloka and Zooniverse. See docs/formats.md."""
