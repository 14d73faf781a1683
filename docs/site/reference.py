"""Make the reference's pages from the comments and docstrings, and collect the public names that have none.

Doxygen parses the C and C++ headers, and each becomes one page. Griffe parses the Python package without importing it.
"""

import html
import itertools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

import griffe

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
# Users call the members of these two through the plans that derive from them.
PUBLIC_BASES = "vicinal::detail::Plan", "vicinal::detail::RankPlan"
TAGS = {"para": "p", "computeroutput": "code", "itemizedlist": "ul", "listitem": "li", "verbatim": "pre"}


def text(node: Element, path: str = ".") -> str:
    found = node.find(path)
    words = " ".join("".join(found.itertext()).split()) if found is not None else ""
    return re.sub(r"(?<=\w<) | (?=>(?![=>]))| (?=[&*]+(?:\.\.\.)?(?:$|[,)>]))", "", words)


def place(node: Element) -> tuple[str, int]:
    where = node.findall("location")[0].attrib
    return where["file"], int(where.get("line", 0))


def name_of(node: Element) -> str:
    return text(node, "compoundname") or text(node, "qualifiedname") or text(node, "name")


def is_unnamed(node: Element) -> bool:
    """Whether it is an enum without a name, as the C headers use for constants."""
    return node.get("kind") == "enum" and text(node, "name")[:1] in ("", "@")


def title_of(node: Element) -> str:
    if is_unnamed(node):
        return text(node, "enumvalue/name") + ", …" * (len(node.findall("enumvalue")) > 1)
    title = name_of(node).removeprefix("vicinal::").removeprefix("detail::")
    # Doxygen qualifies a conversion such as `operator std::int64_t` wrongly.
    return f"{title.split('::')[0]}::{name}" if (name := text(node, "name")).startswith("operator ") else title


def is_public(node: Element) -> bool:
    """Whether a declaration is for users, and has more to say than its signature does."""
    name, kind, arguments = name_of(node), node.get("kind"), text(node, "argsstring")
    if name.startswith(PUBLIC_BASES):
        name = name.replace("detail::", "")
    is_constructor = kind == "function" and not text(node, "type")
    return not (
        re.search(r"\bdetail::|^std::|::~|^VICINAL_\w+_H$", name)
        or (kind == "define" and "/detail/" in place(node)[0])
        or node.get("prot", "public") != "public"
        or kind == "friend"  # These are the library's own access to private members.
        or re.search(r"= ?(default|delete)$|^\(\w+&&\)", arguments)  # The usual copies and moves.
        or (
            is_constructor and re.search(r"detail::|LentMemory|\) ?->", arguments)
        )  # Made by the library, or a deduction guide.
    )


def declaration(node: Element) -> str:
    kind, name = node.get("kind"), text(node, "name") or name_of(node).split("::")[-1]
    parameters = [
        f"{text(each, 'type')} {text(each, 'declname')}".strip()
        + f" = {text(each, 'defval')}" * bool(text(each, "defval"))
        for each in node.findall("templateparamlist/param")
    ]
    lines = [f"template <{', '.join(parameters)}>"] if parameters else []
    if kind == "concept":
        return text(node, "initializer").replace(" concept vicinal::", "\nconcept ").replace("template<", "template <")
    if requires := text(node, "requiresclause"):
        lines.append(f"  requires {requires}")
    if kind in ("class", "struct"):
        lines.append(f"{kind} {name}")
    elif kind == "enum":
        lines.append(f"enum class {name}")
    elif kind == "define":
        lines.append(f"#define {name}({text(node, 'param')})")
    elif kind == "typedef":
        is_alias = text(node, "definition").startswith("using")
        lines.append(f"using {name} = {text(node, 'type')}" if is_alias else f"typedef {text(node, 'type')} {name}")
    else:
        words = [word for word in ("static", "explicit", "constexpr") if node.get(word) == "yes"]
        value = text(node, "initializer")
        words += [
            text(node, "type").removeprefix("constexpr").strip(),
            name + text(node, "argsstring"),
            value if len(value) < 70 else "",
        ]
        lines.append(" ".join(filter(None, words)))
    return re.sub(r" ([&*]+(?:\.\.\.)?)(?=\w)", r"\1 ", "\n".join(lines))


def members(compound: Element) -> list[Element]:
    return sorted(filter(is_public, compound.findall("sectiondef/memberdef")), key=place)


class Headers:
    """The public declarations of include/. Those without a comment are added to `undocumented`."""

    def __init__(self, undocumented: list[str]) -> None:
        self.undocumented = undocumented
        with tempfile.TemporaryDirectory() as folder:
            settings = f'@INCLUDE = "{HERE / "Doxyfile"}"\nOUTPUT_DIRECTORY = "{folder}"\n'
            subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=PROJECT, check=True)
            compounds = [each for path in Path(folder).glob("xml/*.xml") for each in parse(path).findall("compounddef")]
        self.files = {place(each)[0]: each for each in compounds if each.get("kind") == "file"}
        declared = [
            each for each in compounds if each.get("kind") in ("class", "struct", "concept") and is_public(each)
        ]
        declared += [
            member for each in compounds if each.get("kind") in ("file", "namespace") for member in members(each)
        ]
        self.declared = sorted({each.get("id"): each for each in declared}.values(), key=place)
        self.targets = {
            node.get("id"): (
                self.page_of(place(each)[0]),
                self.anchor(node if node.get("kind") == "function" else each),
            )
            for each in self.declared
            for node in (each, *members(each), *each.findall("enumvalue"))
        }
        self.page = ""

    @staticmethod
    def page_of(header: str) -> str:
        path = Path(header.removeprefix("vicinal/").replace("detail/", ""))
        return f"c/{path.stem}.md" if path.suffix == ".h" else f"cpp/{path.with_suffix('.md')}"

    @staticmethod
    def anchor(node: Element) -> str:
        return re.sub(r"\W+", "-", title_of(node)).strip("-")

    def markup(self, node: Element) -> str:
        inner = html.escape(node.text or "")
        inner += "".join(self.markup(child) + html.escape(child.tail or "") for child in node)
        if node.tag == "ref" and node.get("refid") in self.targets:
            page, anchor = self.targets[node.get("refid")]
            path = os.path.relpath(Path(page).with_suffix(".html"), Path(self.page).parent)
            return f'<a href="{path}#{anchor}">{inner}</a>'
        tag = TAGS.get(node.tag)
        return f"<{tag}>{inner}</{tag}>" if tag else inner

    def comment(self, nodes: list[Element], owner: Element | None = None) -> str:
        """The comments of declarations that share them. If there is none, that is reported at `owner`, if given."""
        found = [
            self.markup(each)
            for node in nodes
            for part in ("brief", "detailed")
            for each in node.findall(f"{part}description/para")
        ]
        if not found and owner is not None:
            self.undocumented.append("include/{}:{}: {}".format(*place(owner), name_of(nodes[0])))
        return "".join(dict.fromkeys(found))

    def section(self, node: Element, heading: str) -> Iterator[str]:
        values = node.findall("enumvalue")
        yield heading
        if not is_unnamed(node):
            yield f"```cpp\n{declaration(node)}\n```"
        yield self.comment([node], None if is_unnamed(node) else node)
        types = {text(each): each for each in node.findall("param/type/ref") if each.get("refid") in self.targets}
        if types:
            yield f"<p><small>Argument types: {', '.join(map(self.markup, types.values()))}</small></p>"
        for base in node.findall("basecompoundref"):
            link = Element("ref", base.attrib)
            link.text = text(base).removeprefix("vicinal::").removeprefix("detail::").split("<")[0]
            if base.get("refid") in self.targets or not text(base).startswith(("detail::", "vicinal::detail::")):
                yield f"<p>It also has the members of <code>{self.markup(link)}</code>.</p>"

        rows = [(f"{text(each, 'name')} {text(each, 'initializer')}", self.comment([each], node)) for each in values]
        # Fields that are declared on one line share a comment.
        for _, line in itertools.groupby((each for each in members(node) if each.get("kind") != "function"), place):
            fields = list(line)
            rows.append(("\n".join(map(declaration, fields)), self.comment(fields, fields[0])))
        if rows:
            cells = (
                f"<tr><td><code>{html.escape(code.strip())}</code></td><td>{comment}</td></tr>"
                for code, comment in rows
            )
            yield f"<table><tbody>{''.join(cells)}</tbody></table>"
        yield from self.sections([each for each in members(node) if each.get("kind") == "function"], "###")

    def sections(self, nodes: list[Element], level: str) -> Iterator[str]:
        """Overloads come together, under one heading."""
        for anchor in dict.fromkeys(map(self.anchor, nodes)):
            for k, node in enumerate(each for each in nodes if self.anchor(each) == anchor):
                yield from self.section(node, "" if k else f"{level} `{title_of(node)}` {{#{anchor}}}")

    def pages(self) -> dict[str, str]:
        pages = {}
        for header, file in sorted(
            self.files.items(), key=lambda item: (item[0].count("/") > 1, "/vicinal." not in item[0], item[0])
        ):
            self.page = self.page_of(header)
            nodes = [each for each in self.declared if place(each)[0] == header]
            comment = "" if "/detail/" in header else self.comment([file])
            if nodes or comment:
                include = f"`#include <{header}>`" * ("/detail/" not in header)
                pages[self.page] = "\n\n".join(
                    [f"# {Path(header).name}", include, comment, *self.sections(nodes, "##")]
                )
        return pages


def public_modules(package: griffe.Module, depth: int = 0) -> Iterator[griffe.Module]:
    """Those with an `__all__`, except the stand-ins under vicinal.compat, which mirror their originals."""
    if package.exports and not package.name.startswith("_") and not (depth > 1 and package.is_subpackage):
        yield package
        for each in sorted(package.members.values(), key=lambda each: each.name):
            if not each.is_alias and each.is_module:
                yield from public_modules(each, depth + 1)


def python_pages(undocumented: list[str]) -> dict[str, str]:
    """A page for each name in the `__all__` of each public module."""
    package = griffe.load("vicinal", search_paths=[PROJECT / "src/python"], allow_inspection=False)
    pages = {}
    for module in public_modules(package):
        pages[f"python/{module.path}/index.md"] = (
            f"---\ntitle: {module.path}\n---\n::: {module.path}\n    options: {{members: false}}"
        )
        for name in sorted(map(str, module.exports or []), key=str.lower):
            exported = module[name]
            # Some file systems cannot tell Scatter from scatter.
            pages[f"python/{module.path}/{name}{'.class' if exported.is_class else ''}.md"] = (
                f"---\ntitle: {exported.path}\n---\n::: {exported.path}"
            )
            inside = exported.all_members.values() if exported.is_class else []
            methods = [
                each
                for each in inside
                if (each.is_function or "property" in each.labels) and not each.name.startswith("_")
            ]
            undocumented += [each.path for each in (exported, *methods) if not each.has_docstring]
    return pages
