"""What the debugger's routes say was read, and their threat tables, timers, candidates and senses."""
import unittest

from console_api import ConsoleApiTest
from harness import command, node

WALK = command("walk", **{"await": True})
TRAVEL = "brainyard.task('Go', function(bb) bb:request('travel') return 'waiting' end)"
FACTS = {"pos": [[2, 0], [20, 0], [25, 0]], "hp": [9, 0, 5], "heal": [1, 1, None]}
RAID = [{"ids": [7, 8, 9], "vars": FACTS}]


def values(frame):
    return {one["node"]: one["values"] for one in frame["nodes"] if "values" in one}


class Showing(ConsoleApiTest):
    def now(self, agent=1):
        return self.get("watch", world="w", agent=agent)["now"]

    def watch_afresh(self):
        """Only an id that is in use can be watched. The watch then sees its next holder's first tick."""
        self.spawn("t", {1: {}})
        self.now()

    def start_with_space(self, root):
        self.write("trees/w.game.json", {"rules": 2, "space": {"position": "pos"}})
        self.start({"t": root})

    def test_only_what_a_node_did_read_is_shown_as_read(self):
        spells = node("Schedule", node("Every", WALK, first=100), hold="stunned")
        self.start({"t": node("Parallel", node("Wait", time="slow"), spells)})
        self.spawn("t", {1: {"slow": 50, "stunned": True}})
        self.now()
        self.set(1, slow=1, stunned=False)
        self.assertEqual((self.now()["ran"], values(self.now())), (True, {}))

    def test_a_capture_in_a_large_world_marks_the_values_that_it_read_later(self):
        spend = node("Calculate", value="ammo - 1", output=["ammo"])
        shoot = command("shoot", input=["ammo"])
        self.start({"t": node("Sequence", node("Check", value="ammo > 0"), spend, shoot)})
        self.spawn("t", {agent: {"ammo": 0} for agent in range(2049)})
        self.get("breakpoint", world="w", tree="t", node=3)
        self.set(5, ammo=1)
        hit = self.get("breakpoint", world="w", tree="t", node=3)["hit"]
        self.assertEqual(values(hit), {3: {"ammo": 0}})
        self.assertEqual(hit["conditions"], [{"node": 1, "holds": False, "values": {"ammo": 0}}])

    def test_a_search_counts_its_faults_and_finds_a_scripts_awaited_command(self):
        self.write("scripts/s.lua", TRAVEL)
        self.start({"t": node("Go")})
        self.spawn("t", {1: {"hp": "many"}, 2: {"hp": 5}})
        found = self.get("agents", world="w", where="hp - 1 > 0")
        self.assertEqual((found["total"], found["faults"]), (1, 1))
        self.assertRegex(found["first_fault"], "agent 1: .*hp.*needs a number")
        self.assertEqual(self.get("agents", world="w", where="math.random() < 2")["faults"], 2)
        self.assertEqual(self.get("agents", world="w", running="travel")["total"], 2)

    def test_a_search_may_name_a_table(self):
        mobs = {"file": "mobs.csv", "key": "kind", "columns": {"kind": "string", "level": "int"}}
        self.write("trees/w.game.json", {"rules": 2, "tables": {"mobs": mobs}})
        self.write("trees/mobs.csv", "kind,level\nwolf,3\nbear,9\n")
        self.start({"t": WALK})
        self.spawn("t", {1: {"kind": "wolf"}, 2: {"kind": "bear"}})
        found = self.get("agents", world="w", where="mobs[kind].level > 5")
        self.assertEqual([one["agent"] for one in found["agents"]], ["2"])

    def test_pick_says_why_it_passed_over_each_candidate(self):
        picks = [
            node("Pick", output=["a"], where="it.id != tank", lowest="it.hp", **{"from": "[9, 8, 7, 6]"}),
            node("Pick", output=["b"], skip=1, **{"from": "near(30)", "highest": "it.heal + it.distance"}),
            node("Pick", output=["c"], **{"from": "[7, 8, 9]", "weight": "it.hp"}),
        ]
        self.start_with_space(node("Sequence", node("WaitUntil", value="go"), *picks, WALK))
        self.spawn("t", {1: {"pos": [0, 0], "tank": 8}}, entities=RAID)
        self.now()
        self.set(1, go=True)
        self.set(1, go=False)
        frame = self.now()
        first, second, third = [one for one in frame["earlier"] if "candidates" in one]

        def verdicts(mark):
            return [(one["item"], one["verdict"], one["score"]) for one in mark["candidates"]]

        self.assertEqual(
            verdicts(first),
            [(9, "picked", 5), (8, "refused", None), (7, "outranked", 9), (6, "no_score", None)],
        )
        self.assertEqual((first["tick"], first["values"]), (2, {"tank": 8}))
        self.assertEqual(first["candidates"][0]["values"], {"it.hp": 5})
        self.assertEqual(verdicts(second), [(7, "picked", 3), (8, "skipped", 21), (9, "faulted", None)])
        drawn = frame["vars"]["c"]
        self.assertEqual(
            {item: verdict for item, verdict, _ in verdicts(third)},
            {8: "no_score", drawn: "picked", 16 - drawn: "not_drawn"},
        )

    def test_timers_of_each_kind_say_what_is_left(self):
        spells = [node("Every", WALK, first=1, then=10), *(node("Every", WALK, first=at) for at in (2, 9))]
        skill = node("Cooldown", command("use"), per="skill", duration="skill * 10")
        self.start(
            {
                "t": node(
                    "Parallel",
                    node("Schedule", *spells, freeze="frozen"),
                    node("AlwaysRunning", skill),
                    node("WaitUntil", value="hp < 5"),
                    node("Wait", time=60),
                )
            }
        )
        self.spawn("t", {1: {"skill": 1, "hp": 9}})
        self.game.tick()
        self.set(1, skill=2)
        self.game.tick()

        def timers():
            return [(one["node"], one["state"], one["left"], one.get("per")) for one in self.now()["timers"]]

        self.assertEqual(
            timers(),
            [
                (2, "running", 8, None),
                (4, "due", -1, None),
                (6, "counting", 6, None),
                (9, "counting", 7, 1),
                (9, "counting", 19, 2),
                (11, "until", None, None),
                (12, "counting", 57, None),
            ],
        )
        self.set(1, frozen=True)
        self.game.tick()
        self.assertEqual(timers()[2], (6, "frozen", 5, None))

    def test_a_random_wait_shows_the_time_that_it_has_drawn(self):
        waits = {
            "cooldown": node("Cooldown", command("use"), duration="math.random(5, 15)"),
            "keyed": node("Cooldown", command("use"), duration="math.random(5, 15)", key="k"),
            "throttle": node("Throttle", command("use"), interval="math.random(5, 15)"),
        }
        self.start(waits)
        for agent, name in enumerate(waits):
            self.spawn(name, {agent: {}})
            self.game.tick()
            [timer] = self.now(agent)["timers"]
            sent = [bool(self.game.tick()["commands"]) for _ in range(timer["left"])]
            self.assertEqual(sent, [False] * (timer["left"] - 1) + [True], name)
            self.game.tick(despawn=[agent])

    def test_a_slow_thinker_shows_what_it_last_read_and_when_it_thinks_again(self):
        self.start({"t": node("ThinkEvery", node("Guard", WALK, value="hp > 5"), time=10)})
        self.watch_afresh()
        self.spawn("t", {1: {"hp": 9}}, despawn=[1])
        self.set(1, hp=1)
        frame = self.now()
        self.assertEqual(values(frame), {})
        self.assertEqual([(one["tick"], one["values"]) for one in frame["earlier"]], [(2, {"hp": 9})])
        self.assertEqual([(one["node"], one["left"]) for one in frame["timers"]], [(0, 9)])

    def test_searches_facts_scores_and_positions_stay_as_they_were_read(self):
        search = "nearest(30, it.hp > 9) or entity(nearest(30, it.hp < 9)).pos"
        scores = ["hp", "10 - hp", "0"]
        choice = node("UtilitySelector", WALK, WALK, WALK, scores=scores)
        self.start_with_space(node("Sequence", node("Check", value=search), choice))
        self.watch_afresh()
        self.spawn("t", {1: {"pos": [0, 0], "hp": 3}}, entities=RAID, despawn=[1])
        moved = {"entities": [{"ids": [8], "vars": {"pos": [[6, 6]]}}]}
        self.game.tick(columns=[{"agents": [1], "vars": {"pos": [[1, 1]]}}], **moved)
        self.assertEqual(
            values(self.get("watch", world="w", agent=1)["ticks"][0]),
            {
                1: {
                    "pos": [0, 0],
                    "nearest within 30": None,
                    "nearest within 30 (2)": 8,
                    "entity(8).pos": [20, 0],
                },
                2: {"hp": 3, "10 - hp": 7},
            },
        )

    def test_the_map_leaves_out_those_that_a_sense_has_not_noticed(self):
        self.start_with_space(node("Sense", notice="near(10)", keep="near(22)", output=["seen"]))
        self.spawn("t", {1: {"pos": [0, 0]}}, entities=RAID)

        def sensed():
            radii = self.get("map", world="w", agent=1)["chosen"]["radii"]
            return {one["length"]: [thing["id"] for thing in one["things"]] for one in radii}

        self.assertEqual(sensed(), {10: ["7"], 22: ["7"]})
        self.set(1, pos=[14, 0])
        self.assertEqual(sensed(), {10: ["8"], 22: ["8", "7"]})

    def test_the_map_gives_a_chosen_agents_radii_what_it_senses_and_its_target(self):
        leash = node("Transition", to="home", when="distance(pos, home) > leash or count_near(3) > 5")
        find = node("Calculate", value="(nearest(30, it.hp > 0))", output=["foe"])
        fight = node("Sequence", find, command("hit", bind={"target": "foe"}, **{"await": True}))
        rest = node("State", node("Check", value="nearest(99)"), state="home")
        self.start_with_space(node("StateMachine", node("State", leash, fight, state="a"), rest, initial="a"))
        self.spawn("t", {1: {"pos": [1, 0], "home": [5, 5], "leash": 40}}, entities=RAID)
        chosen = self.get("map", world="w", agent=1)["chosen"]
        self.assertEqual(
            [
                (one["centre"], one["length"], one["found"], [thing["id"] for thing in one["things"]])
                for one in chosen["radii"]
            ],
            [([5, 5], 40, None, []), ([1, 0], 3, 1, ["7"]), ([1, 0], 30, 2, ["7", "9"])],
        )
        self.assertEqual(chosen["targets"], [{"id": "7", "at": [2, 0], "reason": "hit"}])
        self.assertIsNone(self.get("map", world="w", agent=2)["chosen"])


if __name__ == "__main__":
    unittest.main()
