"""What `reproduce` writes: a section for each figure and table of the two papers, and the page that holds them."""
