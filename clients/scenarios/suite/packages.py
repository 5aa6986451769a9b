"""Finds the clients, and has their `tasks` package them."""
import os
import subprocess
from pathlib import Path

from harness import REPOSITORY

LANGUAGES = sorted(tasks.parent.name for tasks in REPOSITORY.glob("clients/*/tasks"))
OUTPUT = Path(os.environ.get("BRAINYARD_CLIENTS", REPOSITORY / "build-clients")).resolve()


def add_arguments(parser):
    parser.add_argument("languages", nargs="*", metavar="LANG", help=f"default: {' '.join(LANGUAGES)}")
    parser.add_argument("--packaged", action="store_true", help="use the packages and drivers made earlier")


def prepare(parser, arguments):
    """Gives the languages asked for, packaged."""
    languages = arguments.languages or LANGUAGES
    for language in languages:
        if language not in LANGUAGES:
            parser.error(f"no client is named {language}; there are {', '.join(LANGUAGES)}")
    if not arguments.packaged:
        if subprocess.run(
            [REPOSITORY / "clients" / "package", *languages], stdout=subprocess.DEVNULL
        ).returncode:
            raise SystemExit("the clients could not be packaged")
    return languages


def drivers(languages):
    """Each driver's program, by a name such as go or lua-5.4."""
    found = {}
    for language in languages:
        folder = OUTPUT / language
        programs = [one for one in [folder / "driver", *sorted(folder.glob("driver-*"))] if one.is_file()]
        programs = [one for one in programs if os.access(one, os.X_OK)]
        if not programs:
            raise SystemExit(f"{folder} holds no driver")
        found.update({language + one.name.removeprefix("driver"): one for one in programs})
    return found
