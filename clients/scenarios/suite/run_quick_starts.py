"""Runs the examples in each docs/clients/LANG.md as they are printed, against the packaged client."""
import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import packages
from harness import REPOSITORY, Server, environment

LINE_LIMIT = 30
SECTION = re.compile(r"^## (.*?)\n(.*?)(?=^## |\Z)", re.M | re.S)
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.M | re.S)


def fault_in(title, section, folder, variables):
    blocks = BLOCK.findall(section)
    files = {name: text for _, name, text in blocks if name}
    script, expected = ("".join(b[2] for b in blocks if b[:2] == (kind, "")) for kind in ("sh", "text"))
    if not (files and script and expected.strip()):
        return f"{title} needs a block with a title, an sh block and a text block"
    lines = sum(text.count("\n") for text in [*files.values(), script])
    if lines >= LINE_LIMIT:
        return f"{title} has {lines} lines, and must have fewer than {LINE_LIMIT}"

    for name, text in files.items():
        Path(folder, name).write_text(text)
    words = ["timeout", "300", "bash", "-e", "-c", script]
    done = subprocess.run(words, cwd=folder, env=environment(variables), capture_output=True, text=True)
    if done.returncode or not done.stdout.endswith(expected):
        return f"{title} ended with status {done.returncode}, after:\n{done.stdout}{done.stderr}"
    return None


def fault_of(language, address):
    sections = dict(SECTION.findall((REPOSITORY / "docs" / "clients" / f"{language}.md").read_text()))
    titles = ["Quick start"] + ["Bulk calls"] * (' title="' in sections.get("Bulk calls", ""))
    variables = {"PACKAGES": str(packages.OUTPUT / language / "packages"), "BRAINYARD_ADDRESS": address}
    with tempfile.TemporaryDirectory(prefix="brainyard-") as folder:
        for title in titles:
            if fault := fault_in(title, sections.get(title, ""), folder, variables):
                return fault
    print(f"{language}: {' and '.join(titles)} ran as printed", flush=True)
    return None


def main():
    parser = argparse.ArgumentParser(prog="clients/scenarios/quick-starts", description=__doc__)
    packages.add_arguments(parser)
    languages = packages.prepare(parser, parser.parse_args())
    server = Server(REPOSITORY, ["--state", "none"])
    try:
        faults = {language: fault_of(language, server.address) for language in languages}
    finally:
        server.close()
    sys.exit("\n".join(f"docs/clients/{name}.md: {fault}" for name, fault in faults.items() if fault) or 0)


main()
