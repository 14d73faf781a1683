"""What the original puts in place of operators that it could not load. Nothing here needs them."""

from typing import Any, NoReturn


def cuda_version_placeholder() -> int:
    """Return -1, which stands for a build that need not match PyTorch's CUDA."""
    return -1


def _refuse(*arguments: Any, **options: Any) -> NoReturn:
    raise ImportError("this is a placeholder; call the function of torch_scatter itself")


scatter_placeholder = scatter_arg_placeholder = _refuse
segment_coo_placeholder = segment_coo_arg_placeholder = gather_coo_placeholder = _refuse
segment_csr_placeholder = segment_csr_arg_placeholder = gather_csr_placeholder = _refuse
