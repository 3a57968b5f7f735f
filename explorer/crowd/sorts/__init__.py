"""Free sorts: the consensus of people's piles, and how sure it is."""
