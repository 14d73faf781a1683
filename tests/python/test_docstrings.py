"""Every public name has a docstring that names its parameters, and whose examples run."""

import doctest
import importlib
import importlib.util
import inspect
import re
import sys

import numpy as np
import pytest
import vicinal

STAND_INS = "torch_cluster", "torch_scatter", "torch_scatter.utils", "sphericart", "sphericart.torch", "torch_sim"
IN_PROCESS = ["vicinal", "vicinal.torch", *(f"vicinal.compat.{name}" for name in STAND_INS)]
HAS_MPI = vicinal.build_info().mpi and importlib.util.find_spec("mpi4py") is not None
MADE_BY_FUNCTIONS = {"vicinal.distributed.Decomposition"}


def is_ours(value):
    return (inspect.isfunction(value) or inspect.isclass(value)) and value.__module__.startswith("vicinal")


def public_objects(module_name):
    """The module, its public functions and classes, and their public methods and properties, each with its name."""
    module = importlib.import_module(module_name)
    yield module_name, module
    defined_here = [name for name, value in vars(module).items() if is_ours(value) and value.__module__ == module_name]
    for name in getattr(module, "__all__", defined_here):
        if not is_ours(value := getattr(module, name)):
            continue
        yield f"{module_name}.{name}", value
        for base in filter(is_ours, getattr(value, "__mro__", ())):
            for member_name, member in vars(base).items():
                is_public = not member_name.startswith("_") or member_name == "__call__"
                if is_public and (is_ours(member) or isinstance(member, property)):
                    yield f"{module_name}.{name}.{member_name}", member


def names_in(section, docstring):
    found = re.search(rf"^{section}\n-+\n(.*?)(?=^[\w ]+\n-+\n|\Z)", docstring, re.MULTILINE | re.DOTALL)
    heads = re.findall(r"^\S.*", found[1], re.MULTILINE) if found else []
    return [name.lstrip("*") for head in heads for name in head.split(" : ")[0].split(", ")]


def wrong_parameters(module_name):
    for name, value in public_objects(module_name):
        docstring = inspect.cleandoc(value.__doc__ or "")
        if not docstring:
            yield f"{name} has no docstring"
        elif is_ours(value) and name not in MADE_BY_FUNCTIONS:
            documented = names_in("Parameters", docstring)
            if inspect.isclass(value):
                if issubclass(value, Exception):
                    continue
                documented = documented or names_in("Attributes", docstring)  # As the types of results have them.
            parameters = [each for each in inspect.signature(value).parameters if each != "self"]
            if sorted(documented) != sorted(parameters):
                yield f"{name} documents {documented}, but takes {parameters}"


def failed_examples(module_name, with_mpi=False):
    """Those that start MPI run only `with_mpi`, and all others only without."""
    names = {"np": np} | vars(importlib.import_module(module_name))
    for name, value in public_objects(module_name):
        docstring, report = value.__doc__ or "", []
        lacks_ase = ">>> from ase" in docstring and importlib.util.find_spec("ase") is None
        if (">>> from mpi4py" in docstring) == with_mpi and not lacks_ase:
            test = doctest.DocTestParser().get_doctest(docstring, dict(names), name, None, None)
            doctest.DocTestRunner(verbose=False).run(test, out=report.append)
        yield from report


@pytest.mark.parametrize("module_name", IN_PROCESS)
def test_the_parameters_are_those_of_the_signatures(module_name):
    assert "\n".join(wrong_parameters(module_name)) == ""


@pytest.mark.parametrize("module_name", IN_PROCESS)
def test_the_examples_run(module_name):
    assert "\n".join(failed_examples(module_name)) == ""


def test_both_for_what_changes_the_process(run_python):
    """MPI cannot be started twice, and install() cannot be undone."""
    assert run_python(__file__) == ""


def main():
    failures = [*wrong_parameters("vicinal.compat"), *failed_examples("vicinal.compat")]
    hooks = ["pyg_lib.ops", "pyg_lib.sampler", *(["nequip"] if importlib.util.find_spec("nequip") else [])]
    for name in hooks:
        failures += wrong_parameters(f"vicinal.compat.{name}")
    if HAS_MPI:
        failures += wrong_parameters("vicinal.distributed")
        for name in "vicinal.distributed", "vicinal.torch":
            failures += failed_examples(name, with_mpi=True)
    sys.stdout.write("\n".join(failures))


if __name__ == "__main__":
    main()
