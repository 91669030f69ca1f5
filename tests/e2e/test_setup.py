"""The script that installs packages, and the runner's verdicts. Shell scripts stand in for the package managers."""

import shutil
import sys

import support

SCRIPTS = support.SOURCE / "scripts"


class Packages(support.TestCase):
    def install(self, *goals, user=0, missing="", tools=("apt-get", "sudo"), status=0):
        """Returns the script's output, in which each stand-in prints how it was called."""
        folder = self.new_path()
        folder.mkdir()
        for real in ("awk", "bash", "dirname", "env", "grep"):
            (folder / real).symlink_to(shutil.which(real))
        stand_ins = {tool: f'echo "called: {tool} $*"' for tool in tools}
        stand_ins["id"] = f"echo {user}"
        stand_ins["dpkg-query"] = f'case " {missing} " in *" $4 "*) echo not-installed;; *) echo installed;; esac'
        for name, code in stand_ins.items():
            (folder / name).write_text(f"#!/bin/sh\n{code}\n")
            (folder / name).chmod(0o755)
        result = self.execute(SCRIPTS / "install-packages", "conda", goals, env={"PATH": folder}, status=status)
        return result.stdout + result.stderr

    def test_nothing_happens_if_nothing_is_missing(self):
        self.assertEqual(self.install("build", missing="uftrace"), "")

    def test_it_says_what_is_missing_and_then_installs_only_that(self):
        lines = self.install("build", "test", missing="libzstd-dev uftrace").splitlines()
        self.assertEqual(lines[0], "Installing missing packages with apt-get: libzstd-dev uftrace")
        self.assertRegex(lines[2], r"^called: apt-get install .*=\d+ libzstd-dev uftrace$")

    def test_other_users_go_through_sudo(self):
        self.assertRegex(self.install("build", user=1000, missing="zlib1g-dev"), "called: sudo .*apt-get install .* zlib1g-dev")
        refused = self.install("build", user=1000, missing="zlib1g-dev", tools=["apt-get"], status=1)
        self.assertIn("As root, run: apt-get install zlib1g-dev", refused)

    def test_conda_packages_come_from_conda_forge_or_are_skipped(self):
        self.assertRegex(self.install("bench", tools=["apt-get", "mamba"]), "mamba create .* -c conda-forge tracy")
        self.assertRegex(self.install("bench"), "skipped: tracy")
        bare = self.install("test", tools=["apt-get", "mamba"])
        self.assertRegex(bare, "mamba create .* conda-bare .*--no-deps -c conda-forge .*viztracer")

    def test_every_package_that_cmake_asks_for_is_listed(self):
        words = (support.SOURCE / "cmake" / "tools.cmake").read_text().replace(":", " ").replace(")", " ").split()
        wanted = {word for word in words if word.endswith("-dev")}
        listed = {line.split()[2] for line in (SCRIPTS / "packages.txt").read_text().splitlines() if line[:5] == "build"}
        self.assertIn("libzstd-dev", wanted)
        self.assertEqual(wanted - listed, set())


class Runner(support.TestCase):
    def status(self, *bodies, ci=None):
        tests = "".join(f"    def test_{n}(self): {body}\n" for n, body in enumerate(bodies))
        (self.dir / "sample.py").write_text(f"import unittest\nclass Sample(unittest.TestCase):\n    pass\n{tests}")
        runner = [sys.executable, "-B", support.SOURCE / "tests" / "e2e" / "run.py", "sample"]
        return self.execute(runner, env={"CI": ci, "PYTHONPATH": self.dir}, status=None).returncode

    def test_a_skip_is_reported_and_fails_in_ci(self):
        self.assertEqual(self.status("pass"), 0)
        self.assertEqual(self.status("pass", "self.skipTest('why')"), 77)
        self.assertEqual(self.status("pass", "self.skipTest('why')", ci="true"), 1)

    def test_a_skip_hides_no_failure_and_no_test_is_no_pass(self):
        self.assertEqual(self.status("self.fail()", "self.skipTest('why')"), 1)
        self.assertEqual(self.status(), 1)
