"""The layout is the architecture, and the manual leads to every page."""

import re
import unittest

from harness import ROOT


class Layout(unittest.TestCase):
    def test_a_folder_includes_only_those_before_it(self):
        order = re.search(r"foreach\(folder ([^)]+)\)", (ROOT / "src/CMakeLists.txt").read_text())[1].split()
        self.assertCountEqual(order, [folder.name for folder in (ROOT / "src").iterdir() if folder.is_dir()])
        for place, folder in enumerate(order):
            for source in (ROOT / "src" / folder).rglob("*.[ch]pp"):
                included = set(re.findall(r'^#include "(\w+)/', source.read_text(), re.M))
                self.assertEqual(included & set(order[place + 1 :]), set(), source)

    def test_every_link_in_the_manual_leads_to_a_file(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        for page in ROOT.glob("docs/*.md"):
            self.assertTrue(f"(docs/{page.name})" in readme, page.name)
