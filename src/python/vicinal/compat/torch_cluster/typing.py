"""The features that callers of torch_cluster ask about."""

WITH_PTR_LIST = True
"""Whether fps takes its `ptr` as a list."""
