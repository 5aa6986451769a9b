"""`brainyard generate` as a command. clients/scenarios/typed builds and plays what it writes."""
import json

from harness import REPOSITORY, ProjectTest

LANGUAGES = "cpp", "csharp", "go", "lua", "python", "typescript"


class Generate(ProjectTest):
    def generate(self, game, *flags, language="cpp", status=0):
        self.write("trees/zone.game.json", json.dumps(game, indent=1))
        done = self.brainyard("generate", "--lang", language, *flags, status=status)
        return done.stderr if status else done.stdout

    def test_the_arenas_header_is_up_to_date(self):
        arena = REPOSITORY / "tools/arena"
        flags = "--trees", arena, "--namespace", "brainyard::arena::brains", "--output", arena / "brains.hpp"
        self.brainyard("generate", "--lang", "cpp", *flags, "--check")

    def test_names_that_would_become_one_are_refused_with_both_places(self):
        for language in LANGUAGES:
            error = self.generate({"vars": {"max_hp": "int", "maxHP": "int"}}, language=language, status=1)
            self.assertRegex(error, r'zone.game.json:4:\d+: .*"maxHP" and the variable "max_hp" on line 3')
        for game in (
            {"vars": {"entity_hp": "int"}, "entities": {"hp": "int"}},
            {"events": {"hit": {}, "hit_to_all": {}}},
            {"commands": {"Cast": {}, "cast": {}}},
            {"commands": {"Cast": {"args": {"a.b": "int", "a-b": "int"}}}},
            {"vars": {"mood": ["calm", "Calm"]}},
        ):
            self.assertIn("would both become", self.generate(game, status=1))

    def test_choices_need_no_identifier_where_they_are_text(self):
        game = {"vars": {"sign": ["+", "-"]}}
        self.assertIn('Literal["+", "-"]', self.generate(game, language="python"))
        self.assertIn('the choice "+" has no letter or digit', self.generate(game, status=1))

    def test_a_name_cannot_end_a_line_or_a_string(self):
        for name in "a\nb", "a\0b", "a\u2028b":
            self.assertIn("control character", self.generate({"vars": {name: "int"}}, status=1))
        code = self.generate({"commands": {"Go": {"doc": "One\n#error two \\"}}})
        self.assertIn("  // One #error two\n", code)

    def test_check_fails_on_a_stale_file_and_a_fresh_one_is_not_rewritten(self):
        old, new, flags = {"vars": {"hp": "int"}}, {"vars": {"hp": "float"}}, ("--output", "out/brains.hpp")
        self.generate(old, *flags)
        header = self.folder / "out/brains.hpp"
        header.write_bytes(windows := header.read_bytes().replace(b"\n", b"\r\n"))
        self.generate(old, *flags, "--check")
        self.generate(old, *flags)
        self.assertIn("not up to date", self.generate(new, *flags, "--check", status=1))
        self.assertEqual(header.read_bytes(), windows)
        self.generate(new, *flags)
        self.assertIn("set_hp(std::uint64_t agent, const double& value)", header.read_text())

    def test_mistakes_in_the_call_or_the_file_are_named(self):
        self.write("trees/notes.txt", "")
        self.assertIn("no NAME.game.json", self.brainyard("generate", "--lang", "go", status=1).stderr)
        self.assertIn("--lang", self.brainyard("generate", status=2).stderr)
        self.assertRegex(self.generate({"vars": {"hp": "itn"}}, status=1), "zone.game.json:3:.*'itn'")
        for space in "a::", "class", "a.b", "1a":
            self.assertIn("--namespace", self.generate({"vars": {}}, "--namespace", space, status=2))
        self.assertIn("namespace a::b {", self.generate({"vars": {}}, "--namespace", "a::b"))
