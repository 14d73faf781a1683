"""Turns the C++ blocks of the manual into source files.

extract.py OUTPUT PAGE... makes a function of each block. context.hpp declares the names that they assume.
extract.py --program OUTPUT PAGE joins the blocks of a tutorial, which make up a whole program.
"""

import re
import sys
from pathlib import Path

COMPONENTS = {"distributed": "WITH_DISTRIBUTED", "distributed_md": "WITH_DISTRIBUTED", "graph": "WITH_GRAPH"}


def blocks(page, language):
    """Each as (its first line's number, its text)."""
    text = page.read_text()
    for found in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield text.count("\n", 0, found.start(1)) + 1, found[1]


def functions(page):
    name = page.stem.lower().replace("-", "_")
    yield f"#if {COMPONENTS.get(name, 1)}\nnamespace {name}_page {{"
    for line, code in blocks(page, "cpp"):
        body = re.sub("^#include .*", "", code, flags=re.MULTILINE)
        yield f'void line_{line}() {{\n#line {line} "{page}"\n{body}}}'
    yield "}\n#endif"


def program(page):
    return "".join(f'#line {line} "{page}"\n{code}' for line, code in blocks(page, "cpp"))


if __name__ == "__main__":
    if sys.argv[1] == "--program":
        Path(sys.argv[2]).write_text(program(Path(sys.argv[3])))
    else:
        parts = [part for page in sys.argv[2:] for part in functions(Path(page))]
        Path(sys.argv[1]).write_text("\n".join(['#include "context.hpp"', *parts, ""]))
