"""Runs end-to-end tests for CTest, or by hand: run.py test_demo [test_record.Class.test_method ...]

The status is 0 if all passed, 1 if any failed and 77 if any was skipped. With CI=true a skip is a failure.
"""

import os
import sys
import unittest

SKIPPED = 77


def main():
    result = unittest.main(module=None, exit=False, verbosity=2).result
    if not result.wasSuccessful():
        return 1
    if result.skipped and os.environ.get("CI") == "true":
        print("A skip is a failure in CI:", *(f"{test}: {why}" for test, why in result.skipped), sep="\n  ")
        return 1
    if result.skipped:
        return SKIPPED
    return 0 if result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())
