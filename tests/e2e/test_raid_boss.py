"""The raid boss example, and a game's own leaves that share a name with a new built-in node."""
import json

from harness import REPOSITORY, ProjectTest, node, tree

RAID = REPOSITORY / "examples/raid_boss/trees"


def count_nodes(root):
    return 1 + sum(count_nodes(child) for child in root.get("children", []))


class RaidBossTest(ProjectTest):
    def test_its_scenarios_pass_and_reach_every_node(self):
        self.brainyard("check", "--strict", "--trees", RAID)
        shown = self.brainyard("test", "--coverage", "--trees", RAID).stdout
        self.assertNotIn(" never ", shown)
        self.assertIn("4 passed, 0 failed", shown)

    def test_it_has_at_most_60_nodes_with_its_adds(self):
        roots = [json.loads((RAID / name).read_text())["root"] for name in ("warden.json", "gargoyle.json")]
        self.assertLessEqual(sum(map(count_nodes, roots)), 60)

    def test_infer_names_a_leaf_that_a_game_file_would_capture(self):
        self.write("trees/t.json", tree(node("Sequence", node("Taunt"), node("Dance"))))
        done = self.brainyard("infer", "--unknown-leaves", "command")
        self.assertIn("'Taunt' means the built-in node unless", done.stderr)
        self.assertNotIn("Dance", done.stderr)
        self.assertIn("Taunt", json.loads(done.stdout)["commands"])
