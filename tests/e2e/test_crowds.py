"""Searches among things with bad positions, and among a million things on one point."""
from harness import ProjectTest, command, tree


class Searches(ProjectTest):
    def start(self, **game):
        self.write("trees/my.game.json", {"space": {"position": "pos"}, **game})
        self.write("trees/t.json", tree(command("saw", bind={"ids": "near(reach)"})))
        self.write("trees/first.json", tree(command("saw", bind={"ids": "nearest(reach)"})))
        self.game = self.serve("--state", "none").connect()
        self.game.open()

    def searchers(self, first, places, brain="t"):
        return [
            {"agent": first + at, "tree": brain, "vars": {"pos": pos, "reach": 5}}
            for at, pos in enumerate(places)
        ]

    def seen(self, reply):
        return {one["agent"]: one["args"]["ids"] for one in reply["commands"]}

    def test_a_position_of_the_wrong_type_is_refused_by_name_where_the_game_file_has_its_type(self):
        self.start(entities={"pos": "vec"})
        things = {"ids": [8, 9], "vars": {"pos": ["here", [1, 0]]}}
        reply = self.game.tick(spawn=self.searchers(1, [[0, 0]]), entities=[things])
        self.assertEqual(self.seen(reply), {1: [9]})
        (error,) = reply["errors"]
        self.assertEqual(error["code"], "bad_value")
        self.assertIn("pos", error["message"])

    def test_a_million_things_on_one_point_fault_only_those_who_search_there(self):
        self.start()
        for first in range(1000, 1001000, 100000):
            things = {"ids": list(range(first, first + 100000)), "vars": {"pos": [[0, 0]] * 100000}}
            self.assertNotIn("errors", self.game.tick(entities=[things]))
        beside = {"ids": [9], "vars": {"pos": [[7, 0]]}}
        reply = self.game.tick(spawn=self.searchers(1, [[0, 0], [6, 0]]), entities=[beside])
        self.assertEqual(self.seen(reply), {2: [9]})
        self.assertEqual([(one["agent"], one["code"]) for one in reply["errors"]], [(1, "budget_exceeded")])

        # Those beside the crowd are not charged for it, so they must not look at it either.
        reply = self.game.tick(despawn=[1, 2], spawn=self.searchers(3000000, [[5.001, 0]] * 20000))
        self.assertEqual(list(self.seen(reply).values()), [[9]] * 20000)

        # Nor must nearest(), when its answer is a little nearer than the crowd.
        spawn = self.searchers(4000000, [[3.6, 0]] * 20000 + [[3.4, 0]], "first")
        reply = self.game.tick(despawn=list(self.seen(reply)), spawn=spawn)
        self.assertEqual(list(self.seen(reply).values()), [9] * 20000)
        self.assertEqual([one["code"] for one in reply["errors"]], ["budget_exceeded"])

        # Ten thousand searches in it would take hours, so the tree is cut short.
        beside = [one["agent"] for one in spawn]
        reply = self.game.tick(despawn=beside, spawn=self.searchers(2000000, [[0, 0]] * 10000))
        self.assertEqual(reply["commands"], [])
        self.assertEqual({one["code"] for one in reply["errors"]}, {"budget_exceeded"})
