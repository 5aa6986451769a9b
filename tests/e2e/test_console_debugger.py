"""The routes behind the console's overview, debugger and crowd view."""
import concurrent.futures
import unittest

from console_api import ConsoleApiTest
from harness import command, node, tree, wait_for

WALK = command("walk", **{"await": True})
# Nodes 0 to 6.
WOLF = node(
    "ReactiveSelector",
    node("Sequence", node("Check", value="hp < 30"), command("flee", input=["hp"])),
    node("Sequence", node("Check", value="target.dist < 10"), WALK),
)
GUARD = node(
    "StateMachine",
    node(
        "State",
        node("Transition", to="alert", on="noise"),
        node("Transition", to="alert", when="fear > 5"),
        node("Wait", time=100),
        state="calm",
    ),
    node("State", WALK, state="alert"),
    initial="calm",
)
NEAR, FAR = {"hp": 80, "target": {"dist": 3}}, {"hp": 80, "target": {"dist": 50}}


def statuses(frame):
    return {one["node"]: one["status"] for one in frame["nodes"]}


def values(frame):
    return {one["node"]: one["values"] for one in frame["nodes"] if "values" in one}


class Looking(ConsoleApiTest):
    def test_the_overview_counts_ticks_and_faults(self):
        self.start({"bad": node("Error")})
        self.spawn("bad", {1: {}, 2: {}})
        overview = wait_for(lambda: (one := self.get("overview"))["ticks"] == 1 and one)
        self.assertEqual((overview["agents"], overview["faults"], overview["may_write"]), (2, 2, True))
        self.assertEqual(sum(bucket["ticks"] for bucket in overview["tick_buckets"]), 1)
        self.assertIsNone(overview["tick_buckets"][-1]["up_to"])

    def test_the_map_finds_each_way_to_give_a_position(self):
        self.start({"wolf": WOLF})
        agents = {
            1: {"x": 1, "y": 2, **NEAR},
            2: {"x": 3, "z": 4},
            3: {"pos": [5, 6, 7]},
            4: {"position": {"x": 8, "y": 9}},
            5: {"pos": "nowhere"},
            6: {},
        }
        shared = {"map.bounds": [0, 0, 9, 9], "position": [1, 1]}
        self.spawn("wolf", agents, shared=shared, entities=[{"ids": [9], "vars": {"pos": [[2, 1]]}}])
        drawn = self.get("map", world="w", show="hp")
        self.assertEqual(
            list(zip(drawn["id"], drawn["x"], drawn["y"])),
            [("1", 1, 2), ("2", 3, 4), ("3", 5, 6), ("4", 8, 9)],
        )
        self.assertEqual((drawn["activities"], drawn["doing"]), (["walk"], [0, -1, -1, -1]))
        self.assertEqual(drawn["values"], [80, None, None, None])
        self.assertEqual(
            (drawn["entities"], drawn["bounds"]), ({"id": ["9"], "x": [2], "y": [1]}, [0, 0, 9, 9])
        )

    def test_the_map_of_a_large_world_is_an_even_and_steady_sample(self):
        self.start({"idle": node("JustSuccess")})
        self.spawn("idle", {agent: {"x": agent, "y": 0} for agent in range(3000)})
        ids = list(range(1000))
        self.game.tick(entities=[{"ids": ids, "vars": {"x": ids, "y": ids}}])
        drawn = self.get("map", world="w", limit=100)
        self.assertEqual(drawn["entities"]["x"], ids[::10])
        self.assertEqual((drawn["sampled"], drawn["x"]), (True, list(range(0, 3000, 30))))
        self.game.tick(despawn=[1])
        self.assertEqual(self.get("map", world="w", limit=100)["id"], drawn["id"])

    def test_a_tree_has_its_subtrees_in_place_with_their_files(self):
        self.write("trees/parts/走.json", tree(node("Sequence", WALK)))
        self.start(
            {
                "wolf": node(
                    "Priority", {"path": "parts/走.json"}, {**WALK, "disabled": True}, node("Wait", time=1)
                )
            }
        )
        self.spawn("wolf", {1: {}})
        nodes = self.get("tree", name="wolf")["nodes"]
        self.assertEqual(
            [(one["node"], one["parent"], one["id"], one["kind"], one["file"]) for one in nodes],
            [
                (0, None, 1, "ReactiveSelector", "wolf.json"),
                (1, 0, 1, "Sequence", "parts/走.json"),
                (2, 1, 2, "Command", "parts/走.json"),
                (3, 0, 4, "Wait", "wolf.json"),
            ],
        )
        listed = self.get("trees")
        self.assertEqual(
            [(one["name"], one["agents"]) for one in listed["trees"]], [("parts/走", 0), ("wolf", 1)]
        )
        self.write("trees/wolf.json", tree(WALK))
        self.post("reload")
        self.assertEqual(len(self.get("tree", name="wolf")["nodes"]), 1)
        self.assertEqual(self.get("tree", name="wolf", world="w")["nodes"], nodes)
        self.game.tick()
        self.assertEqual(self.get("tree", name="wolf", version=listed["version"])["nodes"], nodes)
        self.get("tree", name="wolf", version="../versions", status=404)
        self.assertIn("Did you mean 'wolf'", self.get("tree", name="wolg", status=404)["error"])

    def test_agents_are_found_by_id_tree_variable_and_running_node(self):
        self.start({"wolf": WOLF, "guard": GUARD})
        big = 2**64 - 1
        self.spawn("wolf", {big: NEAR, 5: FAR, 3: {"hp": 10}, 4: NEAR})
        self.spawn("guard", {9: {"hp": "many"}})

        def found(**filters):
            return [one["agent"] for one in self.get("agents", world="w", **filters)["agents"]]

        self.assertEqual(found(id=big), [str(big)])
        self.assertEqual(found(id=77), [])
        self.assertEqual(found(tree="guard"), ["9"])
        self.assertEqual(found(where="hp < 30 or target.dist > 10"), ["3", "5"])
        self.assertEqual(found(tree="wolf", node=4), ["4", str(big)])
        self.assertEqual(found(running="calm"), ["9"])
        self.assertEqual(found(running="walk", where="hp == 0"), [])
        pages, after = [], ""
        while after is not None:
            page = self.get("agents", world="w", limit=2, after=after)
            pages.append([one["agent"] for one in page["agents"]])
            after = page["next"]
        self.assertEqual((pages, page["total"]), ([["3", "4"], ["5", "9"], [str(big)]], 5))
        self.assertIn("where", self.get("agents", world="w", where="hp <", status=400)["error"])
        self.get("agents", world="w", limit=0, status=400)
        self.get("agents", world="w", tree="wolf", node=7, status=404)
        self.get("agents", world="elsewhere", status=404)

    def test_a_search_of_many_chunks_misses_nobody(self):
        self.start({"a": WALK, "b": WALK})
        self.spawn("a", {agent: {"n": agent} for agent in range(0, 9000, 2)})
        self.spawn("b", {agent: {"n": agent} for agent in range(1, 9000, 2)})
        slow = " + ".join(["n"] * 60)
        page = self.get("agents", world="w", where=f"({slow}) % 7 == 0", after=4000, limit=300)
        wanted = [str(agent) for agent in range(4004, 9000, 7)][:300]
        self.assertEqual([one["agent"] for one in page["agents"]], wanted)
        self.assertEqual((page["total"], page["next"]), (len(range(0, 9000, 7)), wanted[-1]))


class Watching(ConsoleApiTest):
    def watch(self, agent=1, **more):
        return self.get("watch", world="w", agent=agent, **more)

    def test_each_tick_shows_statuses_values_changes_and_commands(self):
        self.start({"wolf": WOLF})
        self.spawn("wolf", {1: FAR, 2: NEAR})
        self.watch()
        self.set(1, target={"dist": 3})
        self.game.tick()
        self.set(1, hp=10, target=None)
        walks, flees = self.watch()["ticks"]
        self.assertEqual(
            statuses(walks),
            {0: "running", 1: "failure", 2: "failure", 4: "running", 5: "success", 6: "running"},
        )
        self.assertEqual(values(walks), {2: {"hp": 80}, 5: {"target": {"dist": 3}}})
        self.assertEqual((walks["tick"], walks["changed"], walks["running"]), (2, ["target"], [0, 4, 6]))
        self.assertEqual(walks["commands"], [{"action": "walk", "args": {}, "id": "1"}])
        self.assertEqual(walks["awaiting"], walks["commands"])
        self.assertEqual(
            statuses(flees),
            {0: "success", 1: "success", 2: "success", 3: "success", 4: "aborted", 6: "aborted"},
        )
        self.assertEqual(flees["commands"], [{"cancel": "1"}, {"action": "flee", "args": {"hp": 10}}])
        self.assertEqual((flees["tick"], flees["changed"], flees["vars"]), (4, ["hp", "target"], {"hp": 10}))
        self.assertEqual(self.watch(after=2)["ticks"], [flees])

    def test_values_are_those_that_the_condition_saw(self):
        count_up = node("Calculate", value="n + 1", output=["n"])
        self.start({"t": node("Selector", node("Check", value="n > 5"), count_up)})
        self.spawn("t", {1: {"n": 0}})
        self.watch()
        self.game.tick()
        frame = self.watch()["now"]
        self.assertEqual((values(frame)[1], frame["vars"]), ({"n": 1}, {"n": 2}))

    def test_a_sleeper_shows_why_it_stands_still_without_a_tick(self):
        self.start(
            {
                "t": node(
                    "ReactiveSelector", node("Check", value="hp < 30 or event.hit"), node("Wait", time=50)
                )
            }
        )
        self.spawn("t", {1: {"hp": 80}})
        self.game.tick()
        now = self.watch()["now"]
        self.assertEqual(
            (now["asleep"], now["wakes_at"], now["wakes_on"], now["running"]), (True, 51, ["hp"], [0, 2])
        )
        self.assertEqual(
            now["conditions"], [{"node": 1, "holds": False, "values": {"hp": 80, "event.hit": False}}]
        )

    def test_a_cooldown_shows_how_long_it_has_left(self):
        roar = command("roar")
        cooldowns = [node("Cooldown", roar, duration=9), node("Cooldown", roar, duration="n", key="k")]
        self.start({"t": node("Selector", *cooldowns)})
        self.spawn("t", {1: {"n": 20}})
        self.assertEqual([one["holds"] for one in self.watch()["now"]["conditions"]], [False, True])
        self.game.tick()
        self.game.tick()
        frame = self.watch()["now"]
        self.assertEqual(values(frame), {1: {"cooldown.left": 7}, 3: {"cooldown.since": 1, "n": 20}})

    def test_a_machine_shows_which_transition_it_took(self):
        self.start({"guard": GUARD})
        self.spawn("guard", {1: {"fear": 1}})
        self.watch()
        self.game.tick()
        self.set(1, fear=9)
        stays, leaves = self.watch()["ticks"]
        self.assertEqual(
            (statuses(stays)[2], statuses(stays)[3], values(stays)[3]), ("failure", "failure", {"fear": 1})
        )
        self.assertEqual(
            statuses(leaves),
            {
                0: "running",
                1: "aborted",
                2: "failure",
                3: "success",
                4: "aborted",
                5: "running",
                6: "running",
            },
        )

    def test_a_watch_follows_its_agent_through_a_reload_and_outlasts_it(self):
        self.start({"t": WALK})
        self.spawn("t", {1: {}})
        self.watch()
        self.write("trees/t.json", tree(node("Sequence", command("sit"), node("Error"))))
        version = self.post("reload")["version"]
        self.game.tick()
        self.game.tick(despawn=[1])
        answer = self.watch()
        [frame] = answer["ticks"]
        self.assertEqual(
            (frame["version"], statuses(frame)), (version, {0: "failure", 1: "success", 2: "failure"})
        )
        self.assertEqual(frame["commands"], [{"cancel": "1"}, {"action": "sit", "args": {}}])
        self.assertEqual([error["code"] for error in frame["errors"]], ["script_error"])
        self.assertIsNone(answer["now"])
        self.watch(agent=2, status=404)

    def test_several_agents_are_watched_beside_a_trace_up_to_a_limit(self):
        self.start({"t": command("sit")})
        self.spawn("t", {agent: {} for agent in range(40)})
        for agent in range(32):
            self.watch(agent)
        self.assertIn("32 watches", self.watch(32, status=429)["error"])
        with concurrent.futures.ThreadPoolExecutor() as pool:
            trace = pool.submit(self.get, "trace", world="w", agent=1, ticks=1, seconds=60)
            wait_for(lambda: self.game.tick() and trace.done())
        [traced] = trace.result()["ticks"]
        self.assertEqual(traced["steps"][0]["result"], "success")
        for agent in (1, 31):
            self.assertIn(traced["tick"], [frame["tick"] for frame in self.watch(agent)["ticks"]])

    def test_a_breakpoint_catches_the_whole_tick_of_the_first_agent_there(self):
        self.start({"wolf": WOLF})
        self.spawn("wolf", {agent: FAR for agent in range(2000)})
        place = {"world": "w", "tree": "wolf"}
        places = [{"node": 6}, {"node": 5, "on": "success"}, {"node": 3}, {"node": 4, "on": "failure"}]
        for one in places:
            self.assertEqual(self.get("breakpoint", **place, **one)["state"], "waiting")
        self.set(1500, target={"dist": 2})
        self.assertEqual(self.set(7, target={"dist": 1})["commands"][0]["agent"], 7)
        for one in places[:2]:
            hit = self.get("breakpoint", **place, **one)["hit"]
            self.assertEqual((hit["agent"], hit["tick"], hit["commands"][0]["action"]), ("1500", 2, "walk"))
            self.assertEqual(
                statuses(hit),
                {0: "running", 1: "failure", 2: "failure", 4: "running", 5: "success", 6: "running"},
            )
        self.assertEqual(self.get("breakpoint", **place, node=4, on="failure")["hit"]["agent"], "0")
        self.assertEqual(self.watch(1500)["ticks"][0]["tick"], 2)
        self.assertEqual(self.get("breakpoint", **place, node=6, key="again")["state"], "waiting")

        old = self.get("breakpoint", **place, node=3)
        self.assertEqual(old["state"], "waiting")
        self.write("trees/wolf.json", tree(WALK))
        self.post("reload")
        self.game.tick()
        self.assertEqual(self.get("breakpoint", **place, node=3)["state"], "stale")
        self.assertEqual(self.get("breakpoint", **place, node=0, version=old["version"])["state"], "stale")
        self.get("breakpoint", **place, node=1, status=404)

    def test_the_crowd_is_counted_in_one_world_or_in_many(self):
        self.start({"wolf": WOLF})
        self.game.open("v")
        self.assertEqual(self.get("crowd", tree="wolf")["agents"], 0)
        self.spawn("wolf", {1: NEAR, 2: NEAR, 3: FAR})
        self.spawn("wolf", {1: NEAR, 2: {"hp": "many"}}, world="v")
        crowd = self.get("crowd", world="w", tree="wolf")

        def column(name):
            return [one[name] for one in crowd["nodes"]]

        self.assertEqual(column("entered"), [3, 3, 3, 0, 3, 3, 2])
        self.assertEqual(column("succeeded"), [0, 0, 0, 0, 0, 2, 0])
        self.assertEqual(column("failed"), [1, 3, 3, 0, 1, 1, 0])
        self.assertEqual(column("running"), [2, 0, 0, 0, 2, 0, 2])
        self.assertEqual(column("standing"), [0, 0, 0, 0, 0, 0, 2])
        self.assertEqual(column("reached"), [True, True, True, False, True, True, True])
        crowd = self.get("crowd", tree="wolf")
        self.assertEqual((crowd["worlds"], crowd["agents"], column("standing")[6]), (2, 5, 3))
        self.assertEqual([(one["world"], one["agent"]) for one in crowd["faults"]], [("v", "2")])
        wait_for(
            lambda: self.game.tick("v")
            and self.get("crowd", world="v", tree="wolf")["nodes"][2]["seconds"] > 0
        )
        self.get("crowd", tree="sheep", status=404)

    def test_a_recording_shows_the_frames_that_a_watch_did(self):
        self.start({"wolf": WOLF}, "--record", "tapes")
        self.spawn("wolf", {1: FAR})
        self.watch()
        self.set(1, target={"dist": 3})
        old_tree = self.get("tree", name="wolf")
        self.write("trees/wolf.json", tree(command("sit")))
        self.post("reload")
        self.game.tick()
        self.game.tick()
        watched = self.watch()["ticks"]
        self.game.ask("close", world="w")
        [listed] = wait_for(
            lambda: [one for one in self.get("recordings")["recordings"] if one.get("last_tick") == 4]
        )
        source = {"recording": listed["recording"]}

        whole = self.get("recording", **source, agent=1, after=1)
        self.assertEqual((whole["ticks"], whole["more"], whole["differs_at"]), (watched, False, None))
        start = self.get("recording", **source, agent=1, limit=1)
        self.assertEqual((start["tick"], start["more"], start["ticks"][0]["vars"]), (1, True, FAR))
        self.assertEqual(self.get("agents", **source)["total"], 1)
        self.assertEqual(self.get("agents", **source, tick=2, running="walk")["total"], 1)
        self.assertEqual(self.get("tree", **source, name="wolf", version=old_tree["version"]), old_tree)
        self.assertEqual(
            len(self.get("tree", **source, name="wolf", version=watched[-1]["version"])["nodes"]), 1
        )

        self.write("tapes/torn.recording", b"not one")
        self.get("recording", recording="torn.recording", agent=1, status=422)
        self.get("recording", recording=f"../tapes/{listed['recording']}", agent=1, status=404)


if __name__ == "__main__":
    unittest.main()
