"""The check of who may include whom passes on the checkout, and fails where it should."""
import subprocess

from harness import REPOSITORY, ProjectTest


class LayersTest(ProjectTest):
    def faults(self, files, root=None):
        for path, included in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(f"#include {included}\n")
        done = subprocess.run(
            [REPOSITORY / ".ci/layers", "--root", root or self.folder], capture_output=True, text=True
        )
        self.assertEqual(done.returncode != 0, bool(done.stderr))
        return done.stderr

    def test_the_checkout_keeps_to_its_layers(self):
        self.assertEqual(self.faults({}, REPOSITORY), "")

    def test_a_layer_may_not_include_a_higher_one(self):
        faults = self.faults({"server/net/a.cpp": '"tools/cli/command.hpp"'})
        self.assertIn("server/net/a.cpp:1: server/ may not include tools/cli/command.hpp", faults)

    def test_the_engine_may_not_include_threads(self):
        self.assertIn("may not include <thread>", self.faults({"core/engine/a.hpp": "<thread>"}))

    def test_the_engine_may_not_read_a_clock(self):
        faults = self.faults({"core/engine/a.cpp": "<chrono>\nauto at = std::chrono::steady_clock::now();"})
        self.assertIn("a.cpp:2: the engine may not read a clock", faults)

    def test_the_console_may_not_reach_into_the_engine(self):
        faults = self.faults({"server/console/a.cpp": '"core/engine/chunk.hpp"'})
        self.assertIn("private to the engine", faults)

    def test_folders_may_not_include_each_other_even_through_a_third(self):
        ring = {f"server/{one}/x.hpp": f'"server/{other}/x.hpp"' for one, other in ["ab", "bc", "ca"]}
        self.assertIn("these folders include each other", self.faults(ring))
