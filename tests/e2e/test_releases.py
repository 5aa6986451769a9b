"""What each release stored, by store_release.py, opens whole and plays on as it did then."""
import base64
import json
import re
import shutil

from fleet import PASSWORD, Redis
from harness import REPOSITORY, ProjectTest

RELEASES = sorted(REPOSITORY.glob("tests/fixtures/release-*"))
FOR_EVER = ["--state-expiry", 10**9]


class StoredByReleases(ProjectTest):
    def each_game(self):
        files = [file for release in RELEASES for file in sorted(release.glob("*/game.json"))]
        self.assertTrue(files)
        for file in files:
            rest = [json.loads(line) for line in file.with_name("rest.jsonl").read_text().splitlines()]
            yield file.parent, json.loads(file.read_text()), rest

    def serve_folder(self, folder):
        state = shutil.copytree(folder / "state", self.folder / folder.parent.name / folder.name)
        return self.serve("--state", state, *FOR_EVER)

    def assert_agents(self, client, game, world="w"):
        for stored in game["agents"]:
            found = client.ask("inspect", world=world, agent=stored["agent"])
            self.assertEqual({field: found.get(field) for field in stored}, {**stored, "world": world})

    def assert_plays_on(self, server, game, rest):
        client = server.connect()
        client.open()
        self.assert_agents(client, game)
        for tick in rest:
            reply = client.tick(version=game["version"], **tick["changes"])
            self.assertEqual((reply.get("commands"), reply.get("errors")), (tick["commands"], None), reply)

    def test_a_state_folder_plays_on_and_keeps_its_history(self):
        for folder, game, rest in self.each_game():
            with self.subTest(folder):
                server = self.serve_folder(folder)
                self.assert_plays_on(server, game, rest)
                stored = json.loads((folder / "state/versions.json").read_text())["changes"]
                changes = server.http("GET", "/api/history")[1]["changes"]
                self.assertEqual([change for change in stored if change not in changes], [])

    def test_a_redis_with_checkpoints_in_parts_plays_on(self):
        redis = Redis(self.folder, "--appendonly", "no")
        self.addCleanup(redis.kill)
        url = f"redis://:{PASSWORD}@127.0.0.1:{redis.listen()}"
        for folder, game, rest in self.each_game():
            with self.subTest(folder):
                redis.ask("FLUSHALL")
                redis.settle()
                for key, dump in json.loads((folder / "redis.json").read_text()).items():
                    redis.ask("RESTORE", key, 0, base64.b64decode(dump))
                (world,) = redis.ask("KEYS", "brainyard:world:*")
                self.assertTrue(any(field.endswith(b":side") for field in redis.ask("HKEYS", world)))
                server = self.serve("--state", url, *FOR_EVER)
                self.assert_plays_on(server, game, rest)
                server.stop()

    def test_exported_brains_come_back_as_they_were(self):
        for folder, game, _ in self.each_game():
            with self.subTest(folder):
                client = self.serve_folder(folder).connect()
                time = client.open()["time"]
                client.open("new")
                ids = [stored["agent"] for stored in game["agents"]]
                spawn = [{"agent": agent, "brain": brain} for agent, brain in zip(ids, game["brains"])]
                pause = [{"agent": agent, "paused": True} for agent in ids]
                reply = client.tick("new", time=time, version=game["version"], spawn=spawn, control=pause)
                self.assertNotIn("errors", reply)
                for stored in game["agents"]:
                    found = client.ask("inspect", world="new", agent=stored["agent"])
                    for field in "tree", "vars", "running", "awaiting":
                        self.assertEqual(found.get(field), stored.get(field), field)

    def test_a_recording_replays(self):
        for folder, _, rest in self.each_game():
            with self.subTest(folder):
                done = self.brainyard("replay", "--json", folder / "rest.recording")
                (run,) = json.loads(done.stdout)["runs"]
                self.assertEqual(run["commands"], sum(len(tick["commands"]) for tick in rest))

    def test_a_swarm_report_gives_what_it_gave(self):
        for file in (release / "swarm-report.json" for release in RELEASES):
            stored = json.loads(file.read_text())
            done = self.brainyard("report", "--json", file, status=0 if stored["passed"] else 1)
            self.assertEqual({field: json.loads(done.stdout)[field] for field in stored}, stored)


class ThisRelease(ProjectTest):
    def test_it_has_its_fixtures_and_every_client_has_its_number(self):
        version = self.brainyard("--version").stdout.split()[1]
        self.assertIn(REPOSITORY / f"tests/fixtures/release-{version}", RELEASES)
        for pattern in "csharp/*.nuspec", "*/package.json", "*/*.rockspec", "*/pyproject.toml", "go/tasks":
            files = list(REPOSITORY.glob("clients/" + pattern))
            self.assertTrue(files, pattern)
            for file in files:
                self.assertEqual(re.search(r"\d+\.\d+\.\d+", file.read_text())[0], version, file)
        for file in "docs/clients/go.md", "clients/scenarios/suite/run_typed.py":
            self.assertIn(f"brainyard@v{version} ", (REPOSITORY / file).read_text(), file)
