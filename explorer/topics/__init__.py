"""What the items show by themselves: their neighbourhoods, a tree of topics, its names, and new items' places."""
