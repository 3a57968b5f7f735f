"""Cluster Explorer finds the groups that people see in a set of items.

The everyday names are listed in `__init__.pyi`, which editors read too. Each is imported when it is first used.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
