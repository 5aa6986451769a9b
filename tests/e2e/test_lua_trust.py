"""Lua and maths in a real process: when the system refuses memory, and on another kind of processor."""
import resource
import unittest

from harness import REPOSITORY, ProjectTest, built_with, node, tree

WAVES = """
brainyard.task("Waves", function(bb)
  local x = bb:id() * 0.37 + bb:tick() / 7
  bb:emit("r", { a = math.sin(x), b = math.exp(x / 9), c = x ^ 1.7,
    d = 0.07 ^ 1.7, e = math.log(x), f = math.cos(x) })
  return true
end)
"""
FORMULA = "math.exp(math.random() * 9) ^ 1.3"
WAVE_TREE = tree(node("Sequence", node("Waves"), node("Command", action="s", bind={"v": FORMULA})))


def crowd(count):
    return [{"agent": agent, "tree": "t"} for agent in range(1, count + 1)]


class Maths(ProjectTest):
    def play(self, agents, *flags, **options):
        self.write("scripts/waves.lua", WAVES)
        self.write("trees/t.json", WAVE_TREE)
        server = self.serve("--state", "none", *flags, **options)
        client = server.connect()
        client.open(seed=1)
        replies = [client.tick(spawn=crowd(agents))["commands"], client.tick()["commands"]]
        server.stop()
        return replies

    def test_replies_are_the_same_without_the_processors_fused_multiply_add(self):
        plain = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-AVX2_Usable,-FMA_Usable"}
        replies = self.play(2000)
        self.assertEqual(len(replies[1]), 4000)
        self.assertTrue(replies == self.play(2000, env=plain))

    def test_a_new_recording_replays(self):
        self.play(30, "--record", "rec")
        self.assertIn("no difference in 120 commands", self.brainyard("replay", "rec").stdout)

    def test_a_recording_made_with_the_c_librarys_maths_still_replays(self):
        recording = REPOSITORY / "tests/fixtures/recording-1-maths"
        self.assertIn("no difference in 40 commands", self.brainyard("replay", recording).stdout)


class Memory(ProjectTest):
    @unittest.skipIf(built_with("address") or built_with("thread"), "these cannot run under a memory limit")
    def test_compiled_code_that_the_system_refuses_memory_fails_only_its_own_call(self):
        self.write(
            "scripts/hoard.lua",
            """brainyard.task("T", function(bb)
              local kept
              while bb:get("greedy") do kept = { kept, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 } end
              bb:emit("fine")
            end)""",
        )
        self.write("trees/t.json", tree(node("T")))
        server = self.serve("--state", "none", "--max-script-bytes", 1 << 34, "--max-script-steps", 1 << 30)
        client = server.connect()
        client.open()
        client.tick(spawn=crowd(3))
        with open(f"/proc/{server.process.pid}/status") as status:
            used = next(int(line.split()[1]) << 10 for line in status if line.startswith("VmData"))
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (used + (64 << 20),) * 2)
        for _ in range(2):
            reply = client.tick(set=[{"agent": 3, "vars": {"greedy": True}}])
            self.assertEqual([command["agent"] for command in reply["commands"]], [1, 2])
            self.assertIn("no memory left for this script", reply["errors"][0]["message"])
