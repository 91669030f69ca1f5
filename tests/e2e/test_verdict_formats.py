"""Users' text stays text in every format of `check` and `diff`."""

import html
import json
import re
import xml.etree.ElementTree as xml

import checking
from scripted import Script

NAMES = ["Map<K,V>::get", "a|b\\|c", "`tick` *bold*", "[x](y) @team #1", "]]> &amp; \"q\"", "</code><b>", "www.x.y"]
CONTROLS = "\x1b[31mred\x01\uffff\nline"


def markdown_text(cell):
    """What a cell shows; it fails on one that could be taken for markup."""
    if match := re.fullmatch(r"`([^`|]+)`", cell):
        return match[1]
    if match := re.fullmatch(r"<code>((?:[\w ]|&#\d+;|[^\x00-\x7f])*)</code>", cell):
        return html.unescape(match[1])
    assert not re.search(r"[][`|*_<>&@#\\~]|www\.", cell), cell
    return cell


class Formats(checking.TestCase):
    def trace(self, duration):
        script = Script()
        main = script.thread()
        for i, name in enumerate([*NAMES, CONTROLS]):
            main.zone(name, i * duration, (i + 1) * duration)
        return script.write(self)

    def outputs(self, format):
        """Those of a check and a diff in which every name fails."""
        rules = self.file(json.dumps({"zones": {name: "absent" for name in [*NAMES, CONTROLS]}}))
        for line in ["check", "-r", rules], ["diff", "--fail-above", "10%", self.trace(1000)]:
            yield self.zoneline(line, self.trace(5000), "--format", format, status=1).stdout

    def test_junit(self):
        for output in self.outputs("junit"):
            suite = xml.fromstring(output).find("testsuite")
            self.assertEqual((suite.get("tests"), suite.get("failures"), suite.get("errors")), ("8", "8", "0"))
            names = {case.get("name").removesuffix(": absent") for case in suite if case.find("failure").get("message")}
            self.assertEqual(names, {*NAMES, "red\ufffd line"})

    def test_junit_shows_passes_and_errors(self):
        passed = xml.fromstring(self.zoneline("check", "-z", NAMES[0], self.trace(1), "-f", "junit").stdout)
        self.assertEqual([len(case) for case in passed.iter("testcase")], [0])
        broken = xml.fromstring(self.zoneline("check", "-z", "a", "nowhere", "-f", "junit", status=2).stdout)
        self.assertEqual(broken.find("testsuite/testcase/error").get("type"), "missing_input")

    def test_markdown(self):
        for output in self.outputs("markdown"):
            lines = output.splitlines()
            heading, _, *rows = [[cell.strip() for cell in line.split("|")] for line in lines if line.startswith("|")]
            self.assertEqual({len(row) for row in rows}, {len(heading)})
            self.assertLess(set(NAMES), {markdown_text(row[heading.index("name")]) for row in rows})
            notes = [markdown_text(line) for line in lines if not line.startswith("|")]
            self.assertIn("FAILED", "".join(notes))

    def test_table(self):
        for output in self.outputs("table"):
            self.assertNotRegex(output, "[\x00-\x09\x0b-\x1f]")
            for text in [*NAMES, "FAILED"]:
                self.assertIn(text, output)
