"""Traces with exact times, written by the product's own encoder, for testing what the commands make of them.

    script = Script()
    main = script.thread("main")
    main.zone("parse", 10, 25)
    self.zones(script.write(self))
"""

import csv
import fcntl
import io
import itertools
import os
import pty
import struct
import termios

import support

ENDINGS = ["running", "exited", "signalled", "vanished", "replaced"]
_run_ids = itertools.count(1)


def _word(value):
    if isinstance(value, str):
        value = value.encode()
    return "x" + value.hex() if isinstance(value, bytes) else str(value % 2**64)


def bits(number):
    """A double as an operand."""
    return struct.unpack("Q", struct.pack("d", number))[0]


def pick(rows, *keys):
    """Those keys of each row, as tuples if there are several."""
    return [tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]] for row in rows]


class Script:
    def __init__(self, wall_origin=0, wrapped=False, damaged=0, unrecorded=0, snapshot="",
                 monotonic_origin=0, rank=-1, host="host", boot=""):
        self._run = (wall_origin, wrapped, damaged, unrecorded, snapshot, monotonic_origin, rank, host, boot)
        self._lines, self._sites = [], {}
        self._processes = self._threads = self.end = 0

    def add(self, word, *values):
        self._lines.append(" ".join([word, *map(_word, values)]) + "\n")

    def process(self, name="app", pid=100, ending="exited", status=0, sample_rate=1):
        self.add("process", pid, ENDINGS.index(ending), status, sample_rate, name)
        self._processes += 1
        return self._processes - 1

    def thread(self, name="", tid=None, process=0):
        if not self._processes:
            self.process()
        self.add("track", process, 1000 + self._threads if tid is None else tid, name)
        self._threads += 1
        return Thread(self, self._threads - 1)

    def site(self, name, domain="", file="", line=0, color=0):
        key = (line, color, name, domain, file)
        if key not in self._sites:
            self._sites[key] = len(self._sites) + 1
            self.add("site", *key)
        return self._sites[key]

    def write(self, test):
        """Returns the path of a new file in the test's folder."""
        self.add("run", next(_run_ids), self.end, *self._run)
        path = test.new_path(".zlt")
        with path.open("wb") as file:
            test.execute(support.BUILD / "tests" / "scripted_trace", input="".join(self._lines), stdout=file)
        return path


class Thread:
    def __init__(self, script, track):
        self.script, self.track = script, track

    def event(self, kind, time=0, name=None, operands=(), text="", **site):
        """`kind` is as in src/wire/events.h, and `site` as for Script.site."""
        site_id = 0 if name is None else self.script.site(name, **site)
        self.script.add(kind, self.track, time, site_id, *[*operands, 0, 0, 0][:3], text)
        self.script.end = max(self.script.end, time)

    def begin(self, name, time, **site):
        self.event("BEGIN", time, name, **site)

    def end(self, time):
        self.event("END", time)

    def zone(self, name, start, end, **site):
        self.begin(name, start, **site)
        self.end(end)

    def cut(self):
        """Ends the block."""
        self.script.add("cut", self.track)


class TestCase(support.TestCase):
    """Adds ways to read the other output formats."""

    def csv(self, *arguments, format="csv"):
        output = self.zoneline(*arguments, "--format", format, text=False).stdout.decode()
        return list(csv.DictReader(io.StringIO(output, newline=""), strict=True))

    def on_terminal(self, *arguments, columns=80):
        """What the command shows on a terminal that has no styles."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        process = self.start(support.ZONELINE, *arguments, stdout=theirs, stderr=theirs, env={"TERM": "dumb"})
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # how a terminal reports its end
            pass
        self.assertEqual(process.wait(), 0)
        return shown.decode().replace("\r\n", "\n")
