"""Man pages and shell completion say what --help says."""

import re

import support

COMPLETE = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _zoneline "$1"; echo "${COMPREPLY[@]}"'


class Manual(support.TestCase):
    def complete(self, *words):
        return self.execute("bash", "-c", COMPLETE, support.SOURCE / "completions" / "zoneline", support.ZONELINE, words).stdout.split()

    def page(self, name):
        self.require("groff")
        shown = self.execute("groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=400n", support.BUILD / "man1" / f"{name}.1")
        self.assertEqual(shown.stderr, "")
        return " ".join(shown.stdout.split())

    def test_every_command_and_option(self):
        commands = re.findall(r"(?m)^  (\w+)  +[A-Z]", self.zoneline("help").stdout)
        self.assertIn("record", commands)
        self.assertEqual(self.complete(""), commands)
        overview = self.page("zoneline")
        for command in commands:
            with self.subTest(command):
                help, page = self.zoneline(command, "--help").stdout, self.page(f"zoneline-{command}")
                options = re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", help)
                self.assertEqual(self.complete(command, "-"), options)
                self.assertIn(f"zoneline-{command}(1)", overview)
                for text in options[1:] + re.findall(r"(?m)^  # .*\n  (.*)", help):
                    self.assertIn(" ".join(text.split()), page)

    def test_completion_leaves_files_and_other_programs_to_the_shell(self):
        self.assertEqual(self.complete("st"), ["stats"])
        self.assertEqual(self.complete("help", "vi"), ["view"])
        self.assertEqual(self.complete("record", "--ri"), ["--ring"])
        for words in [["stats", "ru"], ["record", "--", "ls", "--ri"], ["nonsense", "--"]]:
            self.assertEqual(self.complete(*words), [])
