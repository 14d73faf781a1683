"""The parts of perf/search_forms.py."""
