"""Each way of installing gives a brainyard that runs away from the checkout."""
import re
import shutil
import stat
import subprocess
import tomllib
import unittest
from pathlib import Path

from harness import BRAINYARD, REPOSITORY, ProjectTest, environment

BUILD = Path(BRAINYARD).parent
DEMO = ["demo", "--seconds", "1", "--speed", "20"]
IMAGE_USER = 65532


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return unittest.skipIf(missing, f"not installed: {' '.join(missing)}")


@unittest.skipUnless((BUILD / "cmake_install.cmake").exists(), "the program is not in its build folder")
class PackagingTest(ProjectTest):
    def call(self, *words, env=None, **options):
        done = subprocess.run(
            list(map(str, words)),
            cwd=self.folder,
            env=environment(env),
            capture_output=True,
            text=True,
            timeout=240,
            **options,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-2000:] + done.stderr[-4000:])
        return done.stdout + done.stderr

    def install(self, name):
        self.call("cmake", "--install", BUILD, "--prefix", name)
        return self.folder / name

    def assert_monsters_fight(self, *program, **options):
        self.assertRegex(self.call(*program, *DEMO, **options), r"total: .*attack=[1-9]")

    def assert_complete(self, prefix):
        self.assert_monsters_fight(prefix / "bin/brainyard")
        shared = prefix / "share/brainyard"
        self.call(
            prefix / "bin/brainyard", "test", "--trees", shared / "trees", "--scripts", shared / "scripts"
        )
        for path in ["proto/brainyard.proto", "monitoring/alerts.yml", "../doc/brainyard/docs/deploying.md"]:
            self.assertTrue((shared / path).is_file(), path)

    def test_an_install_runs_the_demo_and_serves_its_examples_by_its_config_file(self):
        prefix = self.install("my 前缀")
        self.assert_complete(prefix)
        config = prefix / "etc/brainyard/brainyard.toml"
        server = self.serve("--config", config, "--state", "state")
        self.brainyard("swarm", "--connect", server.address, "--agents", 50, "--hz", 0, "--ticks", 5)

    def test_a_users_own_tree_among_the_installed_ones_needs_no_game_file(self):
        shared = self.install("prefix") / "share/brainyard"
        weakest = {"name": "Subtree", "args": {"path": "fragments/weakest.json"}}
        steps = [{**weakest, "input": ["foes"], "output": ["foe"]}, {"name": "Taunt", "input": ["foe"]}]
        self.write(shared / "trees/mine.json", {"root": {"name": "Sequence", "children": steps}})
        foes = {"8": {"hp": 2}, "9": {"hp": 1}}
        step = {"entities": foes, "expect": {"action": "Taunt", "args": {"foe": 9}}}
        self.write(shared / "trees/mine.test.json", {"vars": {"foes": [8, 9]}, "steps": [step]})
        scripts = "--scripts", shared / "scripts"
        self.brainyard("test", "--trees", shared / "trees", *scripts, "--unknown-leaves", "command")
        self.brainyard("check", "--trees", shared / "examples/trees", *scripts)

    def test_the_config_files_commented_settings_exist_and_a_reinstall_keeps_edits(self):
        config = self.install("prefix") / "etc/brainyard/brainyard.toml"
        edited = config.read_text().replace("\n# ", "\n## ").replace("\n#", "\n")
        config.write_text(edited)
        self.install("prefix")
        self.assertEqual(config.read_text(), edited)
        self.assertEqual(tomllib.loads(edited)["serve"]["reload"], "manual")
        self.brainyard("check", "--config", config)

    @needs("systemd-analyze")
    def test_systemd_accepts_the_unit_and_rates_it_well_confined(self):
        unit = self.install("my prefix") / "lib/systemd/system/brainyard.service"
        self.assertNotIn("brainyard", self.call("systemd-analyze", "verify", unit))
        self.call("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)

    @needs("dpkg-deb", "dpkg-shlibdeps", "file")
    def test_the_deb_names_its_libraries_and_runs_the_demo(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder, umask=0o077)
        (package,) = self.folder.glob("brainyard_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for library in ["libc6", "libhiredis", "libluajit", "libssl3", "libspdlog", "libstdc++6"]:
            self.assertIn(library, depends)
        lowest = re.findall(r"libluajit-5\.1-2 \(>= (\S+)\)", depends)
        faulty = "2.1.0~beta3+git20220320+dfsg-4.1"
        is_too_old = ["dpkg", "--compare-versions", faulty, "lt"]
        self.assertIn(0, [subprocess.call([*is_too_old, each]) for each in lowest], depends)
        for line in self.call("dpkg-deb", "--contents", package).splitlines():
            self.assertRegex(line, r"^(drwxr-xr-x|-rw[-x]r-[-x]r-[-x]) root/root .* \./(etc|usr)/")

        root = self.folder / "root"
        self.call("dpkg-deb", "--raw-extract", package, root)
        self.assert_complete(root / "usr")
        config = (root / "DEBIAN/conffiles").read_text().strip()
        self.assertEqual(
            tomllib.loads((root / config[1:]).read_text())["trees"], "/usr/share/brainyard/trees"
        )
        unit = (root / "usr/lib/systemd/system/brainyard.service").read_text()
        self.assertIn(f'ExecStart="/usr/bin/brainyard" serve --config "{config}"', unit)

    @needs("dpkg-query", "chroot")
    def test_the_images_file_system_is_enough_for_a_user_without_rights(self):
        if subprocess.run(["chroot", "--userspec=1:1", "/", "true"], capture_output=True).returncode != 0:
            self.skipTest("chroot needs root")
        if b"__asan_init" in Path(BRAINYARD).read_bytes():
            self.skipTest("a sanitizer needs /proc")
        self.call(REPOSITORY / "docker/assemble-root", BUILD, "image")
        self.assertTrue((self.folder / "image/var/lib/dpkg/status.d/libssl3").is_file())
        inside = ["chroot", f"--userspec={IMAGE_USER}:{IMAGE_USER}", "image", "/usr/bin/brainyard"]
        settings = {"BRAINYARD_CONFIG": "/etc/brainyard/brainyard.toml", "TMPDIR": "/tmp"}
        self.assert_monsters_fight(*inside, env=settings)

    def test_secrets_are_made_once_in_a_private_folder(self):
        script = shutil.copy(REPOSITORY / "docker/make-secrets", self.folder)
        secrets = self.folder / "secrets"
        self.call(script)
        first = {file.name: file.read_text() for file in secrets.iterdir()}
        self.call(script)
        self.assertEqual({file.name: file.read_text() for file in secrets.iterdir()}, first)
        self.assertEqual(len(set(first.values())), 5)
        self.assertEqual(stat.S_IMODE(secrets.stat().st_mode), 0o700)
        compose = "".join(file.read_text() for file in REPOSITORY.glob("docker/compose*.yaml"))
        self.assertEqual(set(re.findall(r"{file: secrets/(.*)}", compose)), set(first))

    def test_every_variable_that_the_containers_set_is_a_setting(self):
        files = "".join(file.read_text() for file in REPOSITORY.glob("docker/**/*.yaml"))
        names = set(re.findall(r"BRAINYARD_(\w+)", files))
        self.assertIn("ADVERTISE", names)
        manual = self.brainyard("serve", "--help").stdout
        for name in names:
            self.assertIn(f"--{name.lower().replace('_', '-')} ", manual)
