"""A project laid out as behavior3lua's example is, by rules found by running that example."""
from harness import ProjectTest, node, tree

SCRIPTS = {
    "process.lua": 'return {Health = require "game.health", Approach = require "game.approach"}',
    "lib/game/health.lua": """local results = require "behavior3.behavior_ret"
return {output = {"health"}, run = function(node, env) return results.SUCCESS, env.owner.hp end}""",
    "lib/game/approach.lua": """local results = require "behavior3.behavior_ret"
return {input = {"foe"}, run = function(node, env, foe)
  local me = env.owner
  if me.x >= foe.x then return results.SUCCESS end
  me.x = me.x + 1
  env.bb:emit("step", {x = me.x})
  return node:yield(env)
end}""",
    "lib/game/unused.lua": "return {run = function(node, env) return no_such_global end}",
    "find.lua": """brainyard.task("Find", {output = {"foe"}, run = function(bb)
  local id = bb:nearest(100)
  return id ~= nil, id and {x = bb:entity(id, "pos")[1]}
end})""",
}


class Behavior3LuaProject(ProjectTest):
    def make(self, output):
        for path, text in SCRIPTS.items():
            self.write(f"scripts/{path}", text)
        self.write("trees/my.game.json", {"space": {"position": "pos"}})
        steps = node("Health", output=[output]), node("Find", output=["foe"]), node("Approach", input=["foe"])
        self.write("trees/hero.json", tree(node("Sequence", *steps)))

    def test_its_modules_run_unchanged_beside_a_task_that_stands_for_the_games_search(self):
        self.make("health")
        self.brainyard("check", "--strict")
        ticks = [{"op": "tick", "world": "w", "tick": at, "time": at} for at in (1, 2, 3)]
        ticks[0]["spawn"] = [{"agent": 1, "tree": "hero", "vars": {"hp": 9, "x": 0, "pos": [0, 0]}}]
        ticks[0]["entities"] = [{"ids": [7], "vars": {"pos": [[2, 0]]}}]
        replies = self.replies([{"op": "open", "world": "w"}, *ticks])[1:]
        self.assertEqual([reply.get("errors") for reply in replies], [None] * 3)
        steps = [[one["args"]["x"] for one in reply["commands"]] for reply in replies]
        self.assertEqual(steps, [[1], [2], []])

    def test_an_output_that_overwrites_a_field_of_the_owner_is_warned_of(self):
        self.make("hp")
        self.assertRegex(
            self.brainyard("check", "--strict", status=1).stdout,
            r"hero.json:.* warning: .* the output 'hp' overwrites env.owner.hp, .*health.lua:2 uses",
        )
