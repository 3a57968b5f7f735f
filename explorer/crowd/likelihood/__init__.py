"""The default method: clusters, confusions and workers, all learnt from the answers (docs/methods.md)."""
