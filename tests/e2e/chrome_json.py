"""Small Chrome traces for the tests of the importer."""

import json

import support


def event(ph, name=None, ts=None, **fields):
    given = {"ph": ph, "name": name, "ts": ts, "pid": 1, "tid": 1, **fields}
    return {key: value for key, value in given.items() if value is not None}


def zone(name, ts, dur, **fields):
    return event("X", name, ts, dur=dur, **fields)


class TestCase(support.TestCase):
    def write(self, content, suffix=".json"):
        """Takes bytes, text or what is to be written as JSON."""
        text = content if isinstance(content, (bytes, str)) else json.dumps(content)
        path = self.new_path(suffix)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def listed(self, content, *keys):
        """These keys of each zone and range, sorted."""
        rows = self.stats(self.write(content), "--list", "--kind=zone", "--kind=range")["events"]
        return sorted((tuple(row[key] for key in keys) for row in rows), key=lambda row: row[:2])

    def notes(self, path):
        """What the import skipped and repaired, as the trace keeps it."""
        facts = self.info(path)["facts"]
        return {f["key"].split(".")[-1]: int(f["value"]) for f in facts if f["key"].startswith("import.")}
