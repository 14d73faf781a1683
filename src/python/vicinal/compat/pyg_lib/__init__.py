"""The part of pyg_lib that vicinal has, for `install(pyg_lib=True)`."""

from . import ops, sampler

__version__ = "0.6.0"
__all__ = ["ops", "sampler"]
