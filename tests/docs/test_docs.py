import re
import unittest
from pathlib import Path

from extract import blocks

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md"), PROJECT / "spack" / "README.md"]


def squeezed(code):
    return "".join(code.split())


class Docs(unittest.TestCase):
    def test_c_and_fortran_blocks_come_from_the_examples(self):
        for language, suffix in ("c", "c"), ("fortran", "f90"):
            examples = squeezed("".join(path.read_text() for path in PROJECT.glob(f"examples/*.{suffix}")))
            found = [(page, line, code) for page in PAGES for line, code in blocks(page, language)]
            self.assertTrue(found)
            for page, line, code in found:
                for paragraph in code.split("\n\n"):
                    self.assertTrue(squeezed(paragraph) in examples, f"{page}:{line} is in no example")

    def test_the_first_cpp_of_the_readme_is_the_first_example(self):
        example = squeezed((PROJECT / "examples" / "01_one_call.cpp").read_text())
        _, code = next(blocks(PROJECT / "README.md", "cpp"))
        for line in code.splitlines():
            self.assertIn(squeezed(line.split("//")[0]), example)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page} links to {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                    anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                    self.assertIn(anchor, anchors, f"{page} links to {path}")


if __name__ == "__main__":
    unittest.main()
