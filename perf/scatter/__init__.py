"""Makes this folder a package, so that mypy can tell its compare.py from the others."""
