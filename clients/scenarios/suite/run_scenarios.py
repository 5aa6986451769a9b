"""Plays every scenario through each client's driver, against real servers."""
import argparse
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import packages
from protobuf_client import schema


def scenarios(suite):
    for test in suite:
        yield from scenarios(test) if isinstance(test, unittest.TestSuite) else [test]


def start(program, patterns, pool):
    tests = list(scenarios(unittest.TestLoader().discover(Path(__file__).parent)))
    tests = [test for test in tests if not patterns or any(one in test.id().lower() for one in patterns)]
    for test in tests:
        test.program = program
    return pool.map(lambda test: test.run(unittest.TestResult()), tests)


def report(name, results):
    """Prints the outcome, and says whether it is good."""
    for result in results:
        for test, trace in result.errors + result.failures:
            print(f"FAILED {name}: {test.id()}\n{trace}")
        for test, reason in result.skipped:
            print(f"skipped {name}: {test.id()}: {reason}")
    passed = sum(result.wasSuccessful() and not result.skipped for result in results)
    print(f"{name}: {passed} of {len(results)} scenarios passed", flush=True)
    return passed > 0 and all(result.wasSuccessful() for result in results)


def main():
    parser = argparse.ArgumentParser(prog="clients/scenarios/run", description=__doc__)
    packages.add_arguments(parser)
    parser.add_argument("--driver", type=Path, help="test this program, and package nothing")
    parser.add_argument("-k", action="append", type=str.lower, metavar="TEXT", help="only scenarios so named")
    parser.add_argument("-j", type=int, default=8, metavar="N", help="scenarios at a time (default: 8)")
    arguments = parser.parse_args()
    if arguments.driver:
        drivers = {arguments.driver.name: arguments.driver.resolve()}
    else:
        drivers = packages.drivers(packages.prepare(parser, arguments))
    schema()  # Once, before the threads need it.
    with ThreadPoolExecutor(arguments.j) as pool:
        started = {name: start(program, arguments.k, pool) for name, program in drivers.items()}
        outcomes = [report(name, list(results)) for name, results in started.items()]
    sys.exit(0 if all(outcomes) else 1)


main()
