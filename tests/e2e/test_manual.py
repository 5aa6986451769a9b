"""The tutorial works as it is printed, and the manual's links lead somewhere."""
import json
import re
import unittest

from harness import REPOSITORY, ProjectTest


class Tutorial(ProjectTest):
    def test_a_first_brain(self):
        page = (REPOSITORY / "docs/tutorial.md").read_text()
        self.brainyard("init", ".")
        for path, text in re.findall(r'```json title="(.+?)"\n(.*?)```', page, re.S):
            self.write(path, text)
        error = re.search(r"```text\n(.*?)```", page, re.S)[1]
        self.assertIn(error, self.brainyard("check", status=1).stdout)

        tree = (self.folder / "trees/coward.json").read_text().replace("helth", "health")
        self.write("trees/coward.json", tree)
        self.assertIn("2 passed, 0 failed", self.brainyard("test", "--coverage").stdout)

        server = self.serve("--reload", "manual")
        game = server.connect()
        opening, first = map(json.loads, (self.folder / "game.jsonl").read_text().splitlines())
        game.ask(**opening)
        self.assertEqual([one["action"] for one in game.ask(**first)["commands"]], ["Strike"])
        self.write("trees/coward.json", tree.replace("20", "50"))
        self.brainyard("ctl", "reload", "--admin", server.admin_address)
        second = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])
        self.assertEqual([one["action"] for one in game.ask(**second)["commands"]], ["Flee"])


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    pages = [REPOSITORY / "README.md", *(REPOSITORY / "docs").rglob("*.md")]

    def links(self):
        for page in self.pages:
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                yield page, (page.parent / path).resolve() if path else page, anchor

    def test_each_link_leads_to_a_file_and_a_heading(self):
        broken = [
            f"{page.name}: {target.name}#{anchor}"
            for page, target, anchor in self.links()
            if not target.exists() or (anchor and anchor not in anchors_of(target))
        ]
        self.assertEqual(broken, [])

    def test_each_page_can_be_reached(self):
        reached = {target for page, target, _ in self.links() if page != target}
        self.assertEqual([page.name for page in self.pages[1:] if page not in reached], [])
