"""The command line: help, exit status, the three sources of a setting, and reading a project from disk."""
import json
import os

from harness import ProjectTest, command, node, tree

HELLO = '{"op":"hello"}\n'


def spawning(name):
    return [
        {"op": "open", "world": "w"},
        {"op": "tick", "world": "w", "tick": 1, "time": 1, "spawn": [{"agent": 1, "tree": name}]},
    ]


class Usage(ProjectTest):
    def test_every_command_has_help_with_an_example(self):
        listed = [
            line.split()[0] for line in self.brainyard("--help").stdout.splitlines() if line[:2] == "  "
        ]
        self.assertLessEqual({"serve", "run", "ctl"}, set(listed))
        for name in listed:
            self.assertRegex(self.brainyard(name, "--help").stdout, rf"Example:\n.*brainyard {name}")

    def test_wrong_usage_exits_with_2_and_says_what_was_meant(self):
        for words, message in [
            (["sreve"], "Did you mean 'serve'?"),
            (["run", "--tress", "x"], "Did you mean '--trees'?"),
            (["run", "--trees"], "--trees needs a value"),
            (["run", "--trees", "--threads", "1"], "--trees needs a value"),
            (["run", "--threads=", "1"], "--threads is ''"),
            (["run", "-x"], "unknown option '-x'"),
            (["run", "--", "a", "--b"], "unexpected argument '--b'"),
            (["run", "--threads", "0"], "--threads is '0': expected a whole number, from 1 to"),
            (["run", "a", "b"], "unexpected argument 'b'"),
            (["serve", "--listen", "7400"], "expected HOST:PORT"),
            (["serve", "--reload", "manuel"], "Did you mean 'manual'?"),
            (["serve", "--state", "mysql://db"], "--state takes a folder"),
            (["serve", "--tls-cert", "a.pem"], "go together"),
            (["ctl", "staus"], "Did you mean 'status'?"),
            (["ctl", "inspect", "w"], "inspect takes WORLD AGENT"),
            (["ctl", "rollback", "--canary", "w"], "rollback does not take --canary"),
        ]:
            with self.subTest(words):
                done = self.brainyard(*words, status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")


class Settings(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/t.json", tree(command("a")))

    def limits(self, *flags, env=None):
        return json.loads(self.brainyard("run", *flags, stdin=HELLO, env=env).stdout)["limits"]

    def test_a_flag_beats_a_variable_which_beats_the_config_file(self):
        self.write("b.toml", 'max-agents = 1\nmax_worlds = 1\nmax-frame-bytes = "1MiB"\n')
        limits = self.limits(
            "--config",
            "b.toml",
            "--max-agents=3",
            env={"BRAINYARD_MAX_AGENTS": "2", "BRAINYARD_MAX_WORLDS": "2"},
        )
        self.assertEqual([limits["agents"], limits["worlds"], limits["frame_bytes"]], [3, 2, 1 << 20])

    def test_commands_share_a_config_file_and_a_section_beats_the_top(self):
        self.write(
            "b.toml",
            '\ufefflinger = 5\r\nmax-agents = 1\r\n[run]\r\nmax-agents = "7"\r\n'
            "[serve]\r\nmax-worlds = 9\r\n",
        )
        limits = self.limits(env={"BRAINYARD_CONFIG": "b.toml"})
        self.assertEqual([limits["agents"], limits["worlds"]], [7, 65536])

    def test_a_bad_config_file_is_refused_with_its_line(self):
        for text, message in [
            ("\nmax-agnts = 1", "b.toml:2: unknown setting 'max-agnts'. Did you mean 'max-agents'?"),
            ("threads = -1", "b.toml:1: threads is '-1'"),
            ("[srve]\nlinger = 1", "[srve] is not a command. Did you mean 'serve'?"),
            ("\n\nthreads =", "b.toml:3:"),
        ]:
            self.write("b.toml", text)
            self.assertIn(message, self.brainyard("run", "--config", "b.toml", status=2).stderr)

    def test_a_users_text_stays_within_one_log_line_in_both_formats(self):
        text = 'a\n"b" \x1b[0m 狼'
        self.write("trees/t.json", tree(node("Log", message=text)))
        requests = "".join(json.dumps(one) + "\n" for one in spawning("t"))
        plain = self.brainyard("run", stdin=requests).stderr
        self.assertEqual(plain.count("\n"), 1)
        self.assertIn('a\\n"b" \\x1b[0m 狼', plain)
        line = json.loads(self.brainyard("run", "--log-format", "json", stdin=requests).stderr)
        self.assertIn(text, line["message"])
        self.assertEqual([line["level"], line["world"], line["agent"]], ["info", "w", "1"])


class Run(ProjectTest):
    def test_it_reads_a_file_with_a_bom_crlf_blank_lines_and_no_last_line_end(self):
        self.write("trees/t.json", tree(command("a")))
        self.write("in.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, spawning("t"))))
        last = json.loads(self.brainyard("run", "in.jsonl").stdout.splitlines()[-1])
        self.assertEqual(last["commands"], [{"agent": 1, "action": "a"}])

    def test_a_refused_request_is_answered_and_makes_the_exit_status_1(self):
        self.write("trees/t.json", tree(command("a")))
        done = self.brainyard("run", stdin='oops\n{"op":"ping"}\n', status=1)
        self.assertEqual([json.loads(line)["op"] for line in done.stdout.splitlines()], ["error", "pong"])

    def test_replies_keep_the_order_of_the_input_across_large_and_small_worlds(self):
        self.write("trees/t.json", tree(command("a")))
        crowd = [{"agent": agent, "tree": "t"} for agent in range(5000)]
        requests = [{"op": "open", "world": "big"}, {"op": "open", "world": "small"}]
        for tick in (1, 2, 3):
            requests += [
                {"op": "tick", "world": "big", "tick": tick, "time": tick, "spawn": crowd * (tick == 1)},
                {"op": "tick", "world": "small", "tick": tick, "time": tick},
            ]
        replies = self.replies(requests, "--threads", "2")
        self.assertEqual([reply["world"] for reply in replies], ["big", "small"] * 4)
        self.assertEqual(replies, self.replies(requests, "--threads", "1"))

    def test_files_with_errors_are_refused_with_their_place(self):
        self.write("trees/t.json", '{\n"root": }')
        done = self.brainyard("run", stdin=HELLO, status=1)
        self.assertIn("trees/t.json:2:", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_a_missing_input_file_is_named(self):
        self.assertIn("cannot read nothing.jsonl", self.brainyard("run", "nothing.jsonl", status=1).stderr)


class ProjectFolders(ProjectTest):
    def actions(self, name, *flags):
        return [one["action"] for one in self.replies(spawning(name), *flags)[1]["commands"]]

    def test_dot_names_pipes_and_other_files_are_passed_over(self):
        self.write("trees/怪物/狼.json", tree(command("howl")))
        for path in ("trees/.draft.json", "trees/.git/x.json", "trees/t.json~", "scripts/.#a.lua"):
            self.write(path, "broken {")
        os.mkfifo(self.folder / "trees/pipe.json")
        self.assertEqual(self.actions("怪物/狼"), ["howl"])

    def test_links_are_followed_but_not_in_circles(self):
        self.write("library/t.json", tree(command("a")))
        (self.folder / "trees/shared").symlink_to("../library")
        (self.folder / "library/back").symlink_to("../trees")
        self.assertEqual(self.actions("shared/t"), ["a"])

    def test_settings_beside_the_trees_folder_are_read(self):
        self.write("trees/t.json", tree(node("Bark")))
        self.write("nodes.b3-setting", [{"name": "Bark", "type": "Action", "command": "send"}])
        for folder in ("trees", "trees/", "trees/.", self.folder / "trees"):
            self.assertEqual(self.actions("t", "--trees", folder), ["Bark"])

    def test_only_the_default_scripts_folder_may_be_absent(self):
        self.write("trees/t.json", tree(command("a")))
        self.assertEqual(self.actions("t"), ["a"])
        self.assertIn("--scripts folder", self.brainyard("run", "--scripts", "scripts", status=1).stderr)
        self.assertIn("--trees folder", self.brainyard("run", "--trees", "nowhere", status=1).stderr)

    def test_a_link_that_leads_nowhere_is_an_error(self):
        (self.folder / "trees/t.json").symlink_to("gone.json")
        self.assertIn("trees/t.json:1:1: error: cannot be read", self.brainyard("run", status=1).stderr)

    def test_the_limit_on_a_files_size_is_exact(self):
        size = self.write("trees/t.json", tree(command("a"))).stat().st_size
        self.assertEqual(self.actions("t", "--max-file-bytes", size), ["a"])
        self.assertIn(
            "--max-file-bytes", self.brainyard("run", "--max-file-bytes", size - 1, status=1).stderr
        )

    def test_the_limit_on_files_is_exact(self):
        for name in "abc":
            self.write(f"trees/{name}.json", tree(command(name)))
        self.assertEqual(self.actions("c", "--max-files", 3), ["c"])
        self.assertIn("--max-files", self.brainyard("run", "--max-files", 2, status=1).stderr)
