"""Man pages and shell completion say what --help says."""

import re

import support

COMPLETE = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _zoneline "$1"; echo "${COMPREPLY[@]}"'
# Types a line and a tab into an interactive shell, then a key that saves the line.
AT_A_PROMPT = r"""
zmodload zsh/zpty
zpty shell TERM=dumb zsh -fi
zpty -w shell "fpath=($1 \$fpath); path=($2 \$path); autoload compinit; compinit -uD"
zpty -w shell 'save() { print -r -- $BUFFER > line; exit }; zle -N save; bindkey "^T" save; echo $((6 * 7))ready'
zpty -r shell seen '*42ready*'
zpty -wn shell "zoneline $3"$'\t\C-t'
while zpty -r shell seen; do :; done
cat line
"""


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

    def test_zsh_completes_at_a_prompt(self):
        self.require("zsh")
        folders = support.SOURCE / "completions", support.ZONELINE.parent
        for typed, completed in ("sta", "stats"), ("record --ri", "record --ring"):
            self.assertEqual(self.execute("zsh", "-fc", AT_A_PROMPT, "zsh", folders, typed).stdout, f"zoneline {completed} \n")

    def test_completion_leaves_files_and_other_programs_to_the_shell(self):
        self.assertEqual(self.complete("st"), ["stats"])
        self.assertEqual(self.complete("help", "vi"), ["view"])
        self.assertEqual(self.complete("record", "--ri"), ["--ring"])
        for words in [["stats", "ru"], ["record", "--", "ls", "--ri"], ["nonsense", "--"]]:
            self.assertEqual(self.complete(*words), [])
