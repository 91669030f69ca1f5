"""What the tests of `zoneline check` share."""

import json

import scripted


class TestCase(scripted.TestCase):
    def file(self, content, suffix=".yaml"):
        path = self.new_path(suffix)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def check(self, rules, *arguments, status, **options):
        """The JSON report for those rules, or for none. self.checked is what the run gave."""
        flags = [] if rules is None else ["--rules", self.file(rules)]
        self.checked = self.zoneline("check", "--format", "json", flags, *arguments, status=status, **options)
        report = json.loads(self.checked.stdout)
        self.assertEqual(report["passed"], status == 0)
        return report

    def passes(self, rules, *arguments, **options):
        report = self.check(rules, *arguments, status=0, **options)
        self.assertTrue(report["checks"])
        return report

    def fails(self, reason, words, rules, *arguments, status=1, **options):
        """The check fails for that one reason, with those words in its message, which also reaches stderr."""
        report = self.check(rules, *arguments, status=status, **options)
        bad = [check for check in report["checks"] if check["status"] != "passed"]
        self.assertEqual({check["reason"] for check in bad}, {reason}, bad)
        self.assertIn(words, bad[0]["message"])
        self.assertIn(f"[{reason}]", self.checked.stderr)
        return {**report, **bad[0]}

    def refuses(self, reason, words, rules, *arguments, **options):
        return self.fails(reason, words, rules, *arguments, status=2, **options)
