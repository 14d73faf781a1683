#!/usr/bin/env python3
"""Write the Fortran forms of the C headers, and the functions behind vicinal_array_of.

vicinal.h becomes bindings.inc, and vicinal_mpi.h becomes mpi_bindings.inc. Those functions are in array_of.inc.
With --check, only fail if they are out of date.
"""

import argparse
import itertools
import math
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "include" / "vicinal"
# Fortran needs each type before its first use.
LOCAL_HEADERS = [f"c/{topic}.h" for topic in ("core", "neighbors", "helpers", "clustering", "scatter", "harmonics")]
MPI_HEADERS = ["c/distributed.h", "vicinal_mpi.h"]

ELEMENTS = {
    "float32": "real(c_float)",
    "float64": "real(c_double)",
    "int32": "integer(c_int32_t)",
    "int64": "integer(c_int64_t)",
    "bool": "logical(c_bool)",
}
# One function of any rank would do, but gfortran passes no scalar to a contiguous pointer.
ARRAYS_OF = {f"array_of_{kind}_{rank}": (kind, rank) for kind, rank in itertools.product(ELEMENTS, range(5))}

# The Fortran type, its zero, and its bytes.
SCALARS = {
    "int32_t": ("integer(c_int32_t)", "0", 4),
    "vicinal_result": ("integer(c_int32_t)", "0", 4),
    "int64_t": ("integer(c_int64_t)", "0", 8),
    "size_t": ("integer(c_size_t)", "0", 8),
    "double": ("real(c_double)", "0", 8),
    "vicinal_array": ("type(vicinal_array)", "vicinal_array()", 88),
}
POINTER = ("type(c_ptr)", "c_null_ptr", 8)
HANDLES = "void", "vicinal_queue", "vicinal_plan", "vicinal_decomposition", "vicinal_exchange"
WRITTEN_BY_HAND = "vicinal_message", "vicinal_version"
READ_AND_WRITTEN = "owned", "points", "build"  # Where they are not const.


def constants(header: str) -> Iterator[str]:
    for name, value in re.findall(r"(VICINAL_\w+) = (-?\d+)", header):
        yield f"integer(c_int32_t), parameter :: {name} = {value}"


def derived_type(body: str, name: str) -> Iterator[str]:
    fields, size = [], 0
    for kind, star, names in re.findall(r"(\w+)(\*?) ([^;*]+);", body.replace("const ", "")):
        declared, zero, width = POINTER if star else SCALARS[kind]
        for field, brackets in re.findall(r"(\w+)((?:\[\d+\])*)", names):
            extents = re.findall(r"\d+", brackets)
            shape = f"({', '.join(extents)})" if extents else ""
            fields.append(f"  {declared} :: {field}{shape} = {zero}")
            size += width * math.prod(map(int, extents))
    yield f"\ntype, bind(c) :: {name}"
    yield from (line.replace("struct_size = 0", f"struct_size = {size}") for line in fields)
    yield "end type"


def argument(const: str, kind: str, stars: str, name: str, brackets: str) -> str:
    intent = "in" if const else "inout" if name in READ_AND_WRITTEN else "out"
    if kind in HANDLES:
        return f"type(c_ptr), {'intent(out)' if stars == '**' else 'value'} :: {name}"
    if kind == "MPI_Comm":
        return f"type(MPI_Comm), intent(in) :: {name}"
    if kind == "char":
        return f"character(kind=c_char), intent(in), optional :: {name}(*)"
    declared = SCALARS[kind][0] if kind in SCALARS else f"type({kind})"
    if brackets:
        return f"{declared}, intent({intent}) :: {name}({brackets.strip('[]') or '*'})"
    return f"{declared}, {f'intent({intent}), optional' if stars else 'value'} :: {name}"


def interface(result: str, name: str, parameters: str) -> Iterator[str]:
    arguments = re.findall(r"(const )?(\w+)(\**) (\w+)(\[\d*\])?", parameters)
    start = "subroutine" if result == "void" else f"{SCALARS[result][0]} function"
    # The library has a second form of each function with a communicator, which takes its Fortran handle.
    binding = f'bind(c,name="{name}_f08")' if "MPI_Comm" in parameters else "bind(c)"
    signature = f"{start} {name}({', '.join(each[3] for each in arguments)}) {binding}"
    yield " &\n".join(textwrap.wrap(signature, 116, initial_indent="  ", subsequent_indent="      "))
    yield "    import"
    yield from (f"    {argument(*each)}" for each in arguments)
    yield f"  end {start.split()[-1]}"


def declarations(names: list[str]) -> list[str]:
    header = "".join((HEADERS / name).read_text() for name in names)
    header = re.sub(r"/\*.*?\*/|^#(?:.*\\\n)*[^\n]*", "", header, flags=re.MULTILINE)
    header = " ".join(re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL).split())
    lines = list(constants(header))
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", header):
        lines += derived_type(body, name)
    lines.append("\ninterface")
    for result, name, parameters in re.findall(r"(\w+)\*? (vicinal_\w+)\((.*?)\);", header):
        if name not in WRITTEN_BY_HAND:
            lines += interface(result, name, parameters)
    return [*lines, "end interface", ""]


def bindings() -> str:
    lines = ["! Written by generate.py from vicinal.h.", "", *declarations(LOCAL_HEADERS)]
    lines += ["interface vicinal_array_of", *(f"  module procedure {name}" for name in ARRAYS_OF)]
    return "\n".join([*lines, "end interface", *(f"private :: {name}" for name in ARRAYS_OF), ""])


def mpi_bindings() -> str:
    return "\n".join(["! Written by generate.py from vicinal_mpi.h.", "", *declarations(MPI_HEADERS)])


def arrays_of() -> str:
    lines = ["! Written by generate.py."]
    for name, (kind, rank) in ARRAYS_OF.items():
        dummy = f"contiguous, intent(in) :: x({', '.join(':' * rank)})" if rank else "intent(in) :: x"
        lines += [
            f"\ntype(vicinal_array) function {name}(x) result(array)",
            f"  {ELEMENTS[kind]}, pointer, {dummy}",
            f"  array = described(x, VICINAL_{kind.upper()})",
            "end function",
        ]
    return "\n".join([*lines, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    checks = parser.parse_args().check
    for write, name in (bindings, "bindings.inc"), (mpi_bindings, "mpi_bindings.inc"), (arrays_of, "array_of.inc"):
        path, text = HERE / name, write()
        if not checks:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date; run {__file__}")


if __name__ == "__main__":
    main()
