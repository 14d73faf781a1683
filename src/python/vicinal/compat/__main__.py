"""`python -m vicinal.compat` calls install(), and then runs a program as `python` itself would."""

import builtins
import os
import pkgutil
import runpy
import sys
from importlib.machinery import SourceFileLoader, SourcelessFileLoader
from types import ModuleType

from . import install

_USAGE = """usage: python -m vicinal.compat [--pyg-lib] (script | -m module | -c command) [argument ...]

Runs a program with vicinal in place of torch_cluster, torch_scatter and sphericart, and behind PyTorch Geometric.
With --pyg-lib, `import pyg_lib` also finds the part of it that vicinal has."""


def _set_first_path(path: str, even_if_safe: bool = False) -> None:
    """In place of the working directory, which `python -m` has put there unless -P or -I forbids it."""
    if not getattr(sys.flags, "safe_path", sys.flags.isolated):
        sys.path[0] = path
    elif even_if_safe:
        sys.path.insert(0, path)


def _run_module(name: str, sets_argv: bool) -> None:
    # The interpreter's own entry. run_module would take __main__ away again before threads and exit handlers finish.
    runpy._run_module_as_main(name, sets_argv)  # type: ignore[attr-defined]


def _run_script(script: str, main: ModuleType) -> None:
    path = os.path.join(os.getcwd(), script)
    if pkgutil.get_importer(path) is not None:  # A folder or a zip file.
        _set_first_path(path, even_if_safe=True)
        _run_module("__main__", sets_argv=False)
        return
    loader = (SourcelessFileLoader if path.endswith(".pyc") else SourceFileLoader)("__main__", path)
    try:
        source = loader.get_data(path)
    except OSError as error:
        print(f"{sys.executable}: can't open file {path!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
        sys.exit(2)
    _set_first_path(os.path.dirname(os.path.realpath(path)))
    vars(main).update(__file__=path, __cached__=None, __loader__=loader)
    code = loader.get_code("__main__") if path.endswith(".pyc") else compile(source, path, "exec")
    assert code is not None
    exec(code, vars(main))


def _run(arguments: list[str]) -> None:
    pyg_lib = arguments[:1] == ["--pyg-lib"]
    first, *rest = arguments[pyg_lib:] or ["-"]
    if first in ("-h", "--help"):
        print(_USAGE)
        return
    option = first[:2] if first.startswith("-") else None
    if option is not None and first != option:  # As in -mpytest.
        rest.insert(0, first[2:])
    if option is not None and (option not in ("-m", "-c") or not rest):
        print(_USAGE, file=sys.stderr)
        sys.exit(2)

    install(pyg_lib=pyg_lib)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    sys.argv[:] = [first, *rest] if option is None else [option, *rest[1:]]
    if option == "-m":
        _run_module(rest[0], sets_argv=True)
    elif option == "-c":
        _set_first_path("")
        exec(compile(rest[0], "<string>", "exec"), vars(main))
    else:
        _run_script(first, main)


if __name__ == "__main__":
    try:
        _run(sys.argv[1:])
    except Exception as error:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_globals is globals():  # The traceback starts in the program.
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)
