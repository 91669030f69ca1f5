"""Drives tests/programs/puppet.c."""

import subprocess

import support


def orders(*lines):
    return support.program("puppet", *lines)


class TestCase(support.TestCase):
    def start_puppet(self, *command, **options):
        """Starts a command that runs the puppet, and waits until that listens."""
        process = self.start(*command, stdin=subprocess.PIPE, **options)
        self.tell(process)
        return process

    def tell(self, process, *lines):
        """Returns what the puppet printed, once it has obeyed."""
        process.stdin.write("".join(f"{line}\n" for line in [*lines, "say done"]))
        process.stdin.flush()
        printed = []
        while (line := process.stdout.readline()) != "done\n":
            self.assertTrue(line, "the puppet has ended")
            printed.append(line.strip())
        return printed

    def dismiss(self, process):
        """Ends the puppet's input. Returns what was printed on stderr."""
        _, stderr = process.communicate(timeout=support.TIMEOUT)
        self.assertEqual(process.returncode, 0, stderr)
        return stderr

    def listed(self, *arguments):
        return self.stats(*arguments, "--list", "--sort", "start")["events"]
