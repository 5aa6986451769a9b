"""Projects outside the checkout build against the installed package."""
import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BRAINYARD, REPOSITORY, ProjectTest, environment, node, tree

BUILD = Path(BRAINYARD).parent
OUTSIDE = REPOSITORY / "clients/cpp/tests/outside"
DICE = 'brainyard.task("Roll", function(bb) bb:emit("roll", { pips = bb:random(1, 6) }) return true end)'


@unittest.skipUnless((BUILD / "cmake_install.cmake").exists(), "the program is not in its build folder")
@unittest.skipIf(b"__sanitizer_" in Path(BRAINYARD).read_bytes(), "the libraries need a sanitizer")
class InstalledTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "my 前缀"
        self.call("cmake", "--install", BUILD, "--component", "development", "--prefix", self.prefix)
        for name in "trees", "scripts":
            shutil.copytree(REPOSITORY / name, self.folder / name, dirs_exist_ok=True)

    def call(self, *words, status=0, **variables):
        variables = environment({"CMAKE_PREFIX_PATH": str(self.prefix), **variables})
        done = subprocess.run(
            words, cwd=self.folder, env=variables, capture_output=True, text=True, timeout=240
        )
        self.assertEqual(done.returncode, status, done.stdout[-2000:] + done.stderr[-4000:])
        return done.stderr if status else done.stdout

    def test_the_engine_gives_the_commands_that_the_server_gives(self):
        self.call("cmake", "-G", "Ninja", "-S", OUTSIDE, "-B", "out")
        self.call("cmake", "--build", "out")
        self.write("trees/dice.json", tree(node("Roll")))
        self.write("scripts/dice.lua", DICE)
        game = json.loads((self.folder / "trees/examples.game.json").read_text())
        game["commands"]["roll"] = {"args": {"pips": "int"}}
        self.write("trees/examples.game.json", json.dumps(game))
        served = self.call("out/game", "server", BRAINYARD_ADDRESS=self.serve("--state", "none").address)
        for word in "attack", "flee", "move_to", "wander", "cancel", "roll", "unknown_tree":
            self.assertIn(word, served)
        self.assertTrue(self.call("out/game", "engine") == served)

    def test_the_manuals_example_runs_as_printed(self):
        page = (REPOSITORY / "docs/embedding.md").read_text()
        blocks = re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', page, re.M | re.S)
        for _, title, text in blocks:
            if title:
                self.write(title, text)
        script, expected = (
            [text for kind, _, text in blocks if kind == wanted][-1] for wanted in ("sh", "text")
        )
        self.assertEqual(self.call("bash", "-ec", script)[-len(expected) :], expected)

    def test_a_missing_engine_is_named_and_spares_the_client(self):
        (library,) = self.prefix.glob("**/libbrainyard_engine.a")
        library.unlink()
        refusal = self.call("cmake", "-G", "Ninja", "-S", OUTSIDE, "-B", "out", status=1)
        self.assertIn("There is no brainyard::engine: it was not built", " ".join(refusal.split()))
        self.write(
            "CMakeLists.txt", "project(game CXX)\nfind_package(brainyard REQUIRED COMPONENTS client)\n"
        )
        self.call("cmake", "-G", "Ninja", "-B", "client-only")
