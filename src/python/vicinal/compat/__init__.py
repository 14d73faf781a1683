"""Stand-ins for torch_cluster, torch_scatter and sphericart. docs/compat.md lists how they differ."""
