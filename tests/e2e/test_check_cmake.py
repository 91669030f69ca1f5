"""zoneline_add_check in an outside project. test_install.py shows that the package and a subdirectory provide it."""

import json
from pathlib import Path

import support
from support import CMAKE

CTEST = Path(CMAKE).with_name("ctest")


class AddCheck(support.TestCase):
    def configure(self, calls, status=0):
        (self.dir / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 4.4)
            project(outside NONE)
            enable_testing()
            include("{support.SOURCE}/cmake/zoneline-check.cmake")
            add_executable(app IMPORTED)
            set_target_properties(app PROPERTIES IMPORTED_LOCATION "{support.PROGRAMS}/checked")
            {calls}""")
        return self.execute(CMAKE, "-S.", "-Bout", f"-DZONELINE_EXECUTABLE={support.ZONELINE}", status=status).stderr

    def test_green_and_red(self):
        (self.dir / "my rules.yaml").write_text("zones: {work: {count: 1}}")
        self.configure("""
            zoneline_add_check(NAME green COMMAND app RULES "my rules.yaml" TIMEOUT 300)
            zoneline_add_check(NAME red ZONES work wrok COMMAND app)
            zoneline_add_check(NAME again TRACE green.zlt ZONES work)""")
        for name in "green", "again":
            self.execute(CTEST, "--test-dir", "out", "--no-tests=error", "-R", name)
        self.assertIn("did you mean 'work'", self.execute(CTEST, "--test-dir", "out", "-V", "-R", "red", status=8).stdout)

    def test_every_word_arrives_whole(self):
        self.configure(r"""zoneline_add_check(NAME a/b ZONES "a;b" "x[" "Map<K,V>" "\"\${y}" COMMAND sh -c "c; d" "")""")
        test = json.loads(self.execute(CTEST, "--test-dir", "out", "--show-only=json-v1").stdout)["tests"][0]
        self.assertEqual(test["command"][3:], ["--zone=a;b", "--zone=x[", "--zone=Map<K,V>", '--zone="${y}', "--",
                                               "sh", "-c", "c; d", ""])

    def test_a_check_of_nothing_is_refused(self):
        self.assertIn("give RULES or ZONES", self.configure("zoneline_add_check(NAME a COMMAND app)", status=1))
