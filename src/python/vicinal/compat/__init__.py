"""Stand-ins for torch_cluster, torch_scatter and sphericart. docs/compat.md lists how they differ.

`install` puts them under the originals' names, and serves PyTorch Geometric. See docs/compat-install.md.
"""

from ._install import install

__all__ = ["install"]
