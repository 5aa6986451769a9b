"""What is small on one side of the wire cannot become huge on the other."""
from harness import ProjectTest, command, node, tree

SCRIPT = """
brainyard.task("Flood", function(bb)
  local text, args = string.rep("x", 1000000), {}
  for index = 1, bb:get("count") do args["a" .. index] = text end
  if bb:get("awaited") then bb:request("flood", args) else bb:emit("flood", args) end
  return "running"
end)
"""


class Swelling(ProjectTest):
    def test_a_command_cannot_outgrow_a_frame(self):
        self.write("scripts/flood.lua", SCRIPT)
        self.write("trees/flood.json", tree(node("Flood")))
        spawn = [
            {"agent": 1, "tree": "flood", "vars": {"count": 8}},
            {"agent": 2, "tree": "flood", "vars": {"count": 9}},
            {"agent": 3, "tree": "flood", "vars": {"count": 9, "awaited": True}},
        ]
        requests = [{"op": "open"}, {"op": "tick", "tick": 1, "time": 1, "spawn": spawn}]
        reply = self.replies([{**one, "world": "w"} for one in requests])[1]
        self.assertEqual([(one["agent"], len(one["args"])) for one in reply["commands"]], [(1, 8)])
        self.assertCountEqual([one["agent"] for one in reply["errors"]], [2, 3])
        for error in reply["errors"]:
            self.assertEqual(error["code"], "limit")
            self.assertIn("a command is larger than 8388608 bytes", error["message"])

    def test_waiting_updates_count_by_their_memory(self):
        self.write("trees/t.json", tree(command("a")))
        client = self.serve("--max-update-bytes", 7000).connect()
        client.open(hz=0.001)
        update = b'{"op":"update","world":"w","shared":{"k":[%s]}}\n' % b",".join([b"[]"] * 1000)
        self.assertLess(2 * len(update), 7000)
        client.send(update * 2)
        self.assertEqual([client.receive()["op"], client.receive().get("code")], ["updated", "limit"])
