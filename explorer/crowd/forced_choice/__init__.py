"""Clusters from forced choices among three items, where "all alike" and "all different" could not be said."""
