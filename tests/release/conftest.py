# It runs only on the release whose files it wrote.
collect_ignore = ["62c74de/record.py"]
