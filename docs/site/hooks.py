"""Give MkDocs its pages. The manual's keep their paths in the repository, so that their links hold in both places."""

import logging
import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from reference import PROJECT, Headers, python_pages

log = logging.getLogger("mkdocs.hooks.vicinal")

# Code comes first, so that something like `a[i](x)` is not taken for a link.
LINK = re.compile(r"```.*?```|`[^`\n]*`|\[(?P<text>[^\[\]]*)\]\((?P<path>[^):#]+)(?P<anchor>#[^)]*)?\)", re.DOTALL)


def manual_pages() -> dict[str, str | bytes]:
    """The manual and all that it links to, in the order of their first mention, beginning with the README's."""
    queue = ["README.md"]
    unlinked = [str(path.relative_to(PROJECT)) for path in sorted(PROJECT.glob("docs/**/*.md"))] + ["CHANGELOG.md"]
    pages: dict[str, str | bytes] = {}

    def follow(link: re.Match[str]) -> str:
        target = os.path.normpath(Path(name).parent / (link["path"] or ""))
        if not link["path"] or target.startswith("..") or not (PROJECT / target).exists():
            return link[0]  # MkDocs reports a broken link.
        if (PROJECT / target).is_dir():
            return link["text"]
        queue.append(target)
        return link[0] if target.endswith((".md", ".svg", ".png")) else f"[{link['text']}]({link['path']}.md)"

    while queue or unlinked:
        name = (queue or unlinked).pop(0)
        path = PROJECT / name
        if path.suffix in (".svg", ".png"):
            pages[name] = path.read_bytes()
        elif path.suffix != ".md":
            header = f"---\nsearch: {{exclude: true}}\n---\n# `{name}`\n"
            pages[f"{name}.md"] = (
                f"{header}\n````{path.suffix[1:]}\n{path.read_text(errors='replace').rstrip()}\n````\n"
            )
        elif name not in pages:
            pages[name] = LINK.sub(follow, path.read_text())
    return pages


def by_folder(names: list[str], top: str) -> list[object]:
    """The navigation of the pages under `top`, with a section for each folder."""
    names = [name for name in names if name.startswith(f"{top}/")]
    folders = dict.fromkeys(Path(name).parent for name in names if Path(name).parent != Path(top))
    sections = [
        {folder.name if top != "docs" else folder.name.capitalize(): by_folder(names, str(folder))}
        for folder in folders
    ]
    pages = [name for name in names if Path(name).parent == Path(top)]
    if top.startswith("python/"):  # Their titles are qualified names, which are too long here.
        return [
            {"Overview" if name.endswith("/index.md") else Path(name).stem.removesuffix(".class"): name}
            for name in pages
        ]
    return [*sections, *pages] if top == "docs" else [*pages, *sections]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    undocumented: list[str] = []
    manual = manual_pages()
    reference = Headers(undocumented).pages() | python_pages(undocumented)
    for name in undocumented:
        log.warning("%s has no documentation", name)  # The build is strict, so it fails.

    listed = [name for name in manual if name.endswith(".md") and (PROJECT / name).exists()]
    for name, content in (manual | reference).items():
        inclusion = InclusionLevel.INCLUDED if name in listed or name in reference else InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, name, content=content, inclusion=inclusion))
    others = [name for name in listed if not name.startswith("docs/") and name not in ("README.md", "CHANGELOG.md")]
    config.nav = [
        {"Home": "README.md"},
        {"Manual": [*by_folder(listed, "docs"), *others]},
        {"C++": by_folder(list(reference), "cpp")},
        {"C": by_folder(list(reference), "c")},
        {"Python": by_folder(list(reference), "python")},
        {"Changelog": "CHANGELOG.md"},
    ]
    return files
