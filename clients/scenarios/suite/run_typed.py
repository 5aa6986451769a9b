"""Generates each language's typed code, and plays the quick start and a command with every type through it.

The programs are in typed/. Each must also fail, before it plays, without its lines marked "forget".
"""
import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import packages
from harness import BRAINYARD, REPOSITORY, Server, environment

HERE = Path(__file__).parent / "typed"
PRINTED = "7 runs at 9\n7 stops\n7 hits for 15\n"
SENT = {"pos": [1.5, 2], "path": [[1, 2, 3], [4, 5]], "class": "狼", "bag": {"1": "key"}, "id": 2**64 - 1}
MIRRORED = {
    **{f"r_{name}": value for name, value in SENT.items()},
    **{"r_hp": [-1, 2], "r_calm": True, "r_on": True, "r_hit": {"from": 2**64 - 1, "how": "soft"}},
}
# The program, the generated file, and the commands that check the program and that run it.
LANGUAGES = {
    "cpp": ("play.cpp", "brains.hpp", 'eval "$COMPILE"', "./a.out"),
    "csharp": (
        "Play.cs",
        "Brains.cs",
        'mcs -langversion:6 -warn:4 -warnaserror -r:"$OUT/Brainyard.dll" Play.cs Brains.cs',
        'MONO_PATH="$OUT" mono Play.exe',
    ),
    "go": (
        "play.go",
        "brains/brains.go",
        "gofmt -d brains | (! grep ''); [ -e go.mod ] || go mod init game 2>/dev/null;"
        'go mod edit -require brainyard@v0.2.0 -replace brainyard="$CLIENTS/go"; go build -buildvcs=false',
        "./game",
    ),
    "lua": ("play.lua", "brains.lua", "", 'LUA_PATH="$OUT/tree/share/lua/5.1/?.lua;;" lua5.1 play.lua'),
    "python": (
        "play.py",
        "brains.py",
        'MYPYPATH="$CLIENTS/python" mypy --strict play.py',
        'PYTHONPATH="$OUT/site" /usr/bin/python3 -B play.py',
    ),
    "typescript": (
        "play.mts",
        "brains.mts",
        'ln -sfn "$OUT/node_modules" node_modules; "$CLIENTS/typescript/node_modules/.bin/tsc" --strict'
        " --noUnusedLocals --noUnusedParameters --skipLibCheck --module nodenext play.mts",
        "node play.mjs",
    ),
}


def make_project(folder):
    for name in "trees/monster.json", "scripts/monster.lua":
        (folder / name).parent.mkdir()
        shutil.copy(REPOSITORY / name, folder / name)
    for name in "zone.game.json", "mirror.json":
        shutil.copy(HERE / name, folder / "trees")


def mirrored_on(server):
    link = server.connect()
    link.open("forest")
    variables = link.ask("inspect", world="forest", agent=8)["vars"]
    variables["r_hit"] = {name: one for name, one in variables.get("r_hit", {}).items() if one is not None}
    return {name: value for name, value in variables.items() if name.startswith("r_")}


def fault_of(language, folder, server, compile):
    program, generated, check, run = LANGUAGES[language]
    variables = {"OUT": str(packages.OUTPUT / language), "CLIENTS": str(REPOSITORY / "clients")}
    variables.update(BRAINYARD_ADDRESS=server.address, COMPILE=compile, GOPROXY="off")

    def shell(script):
        words = ["timeout", "300", "bash", "-ec", script]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(words, cwd=folder, env=environment(variables), **pipes)

    source = (HERE / program).read_text()
    (folder / program).write_text(source)
    generate = shlex.join([BRAINYARD, "generate", "--lang", language, "--output", generated])
    if (built := shell(f"{generate}\n{check}")).returncode:
        return f"it does not build:\n{built.stdout}"
    if (played := shell(run)).returncode or played.stdout != PRINTED:
        return f"it ended with status {played.returncode}, after:\n{played.stdout}"
    if (mirrored := mirrored_on(server)) != MIRRORED:
        return f"the brain got {mirrored}, not {MIRRORED}"

    (folder / program).write_text(re.sub(r".* forget\n", "", source))
    forgetful = shell(check or run)
    if not forgetful.returncode or not re.search("on_?flee", forgetful.stdout, re.I):
        return f"a forgotten handler was not named:\n{forgetful.stdout}"
    print(f"{language}: the generated code played, and a forgotten handler was refused", flush=True)
    return None


def main():
    parser = argparse.ArgumentParser(prog="clients/scenarios/typed", description=__doc__)
    packages.add_arguments(parser)
    parser.add_argument("--compile", nargs=argparse.REMAINDER, help="the command that builds play.cpp")
    arguments = parser.parse_args()
    installed = packages.OUTPUT / "cpp" / "packages"
    usual = ["c++", "-std=c++20", "play.cpp", f"-I{installed}/include", f"-L{installed}/lib"]
    compile = shlex.join(filter(None, arguments.compile or [*usual, "-lbrainyard_game", "-lssl", "-lcrypto"]))
    faults = []
    for language in packages.prepare(parser, arguments):
        with tempfile.TemporaryDirectory(prefix="brainyard-") as name:
            make_project(folder := Path(name))
            server = Server(folder, [])
            try:
                fault = fault_of(language, folder, server, compile)
            finally:
                server.close()
        faults += [f"{language}: {fault}"] if fault else []
    sys.exit("\n".join(faults) or 0)


main()
