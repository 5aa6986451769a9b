"""The example projects, and the copies that released projects took of earlier ones."""
import shutil

from harness import REPOSITORY, ProjectTest

RELEASED = REPOSITORY / "tests/fixtures/examples-1"


class ReleasedCopies(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)

    def test_the_first_wolf_and_fragments_pass_their_scenarios(self):
        self.assertIn("14 passed, 0 failed", self.brainyard("test").stdout)

    def test_todays_fragments_can_take_their_place(self):
        for old in (self.folder / "trees/fragments").glob("*.json"):
            if not old.name.endswith(".test.json"):
                shutil.copy(REPOSITORY / "trees/fragments" / old.name, old)
        self.assertIn("14 passed, 0 failed", self.brainyard("test").stdout)
