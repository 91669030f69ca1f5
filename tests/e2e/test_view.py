"""`zoneline view` and `record --view` as commands and as a server: who is answered, and with what."""

import http.client
import json
import signal
import urllib.parse
from pathlib import Path

import puppet
import support
import viewed


class Case(puppet.TestCase):
    def serve(self, *arguments, **options):
        self.server = self.start(support.ZONELINE, "view", *arguments, **options)
        self.use(self.server.stdout.readline())

    def use(self, line):
        self.assertRegex(line, r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        url = urllib.parse.urlsplit(line.split()[-1])
        self.port, self.token = url.port, url.path

    def request(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=support.TIMEOUT)
        self.addCleanup(connection.close)
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.body = response.read().decode()
        return response

    def api(self, path, status=200):
        response = self.request(f"{self.token}api/{path}")
        self.assertEqual(response.status, status, response.body)
        return json.loads(response.body)

    def stop(self, process, status=0):
        """Under a sanitizer, this is where the server's findings show."""
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=support.TIMEOUT)
        self.assertEqual(process.returncode, status, stderr)
        self.assertNotIn("Sanitizer", stderr)
        return stdout


class Access(Case):
    def setUp(self):
        super().setUp()
        self.trace = viewed.service().write(self)
        self.serve(self.trace, "--no-open")
        self.addCleanup(self.stop, self.server)

    def test_it_listens_on_loopback_alone(self):
        tables = [Path("/proc/net", name) for name in ["tcp", "tcp6"]]
        sockets = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()]
        listening = [row[1] for row in sockets if row[3] == "0A" and row[1].endswith(f":{self.port:04X}")]
        self.assertEqual(listening, [f"0100007F:{self.port:04X}"])

    def test_every_path_needs_the_token(self):
        near = f"{self.token[:-2]}{'1' if self.token[-2] == '0' else '0'}/"
        for start in ["/", near, f"{self.token[:-2]}/", f"{self.token[:-1]}0/"]:
            for path in ["", "main.js", "api/state", "api/report/stats"]:
                self.assertEqual(self.request(start + path).status, 403, start + path)
        self.assertEqual(self.request(self.token[:-1]).getheader("Location"), self.token)
        first = self.token
        self.serve(self.trace, "--no-open")
        self.assertEqual(self.request(first).status, 403)

    def test_the_host_must_be_local(self):
        for host in ["localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:8700"]:
            self.assertEqual(self.request(self.token, Host=host).status, 200, host)
        for host in ["other.example", "localhost.example", "127.0.0.1.example", "localhost:1@other.example", ""]:
            self.assertEqual(self.request(self.token, Host=host).status, 403, host)

    def test_it_serves_the_page_and_no_file_of_the_disk(self):
        page = self.request(self.token)
        self.assertEqual(page.body, (support.SOURCE / "viewer" / "index.html").read_text())
        self.assertIn("default-src 'self'", page.getheader("Content-Security-Policy"))
        self.assertIsNone(page.getheader("Access-Control-Allow-Origin"))
        for path in [self.trace.name, self.trace, f"../{self.dir.name}/{self.trace.name}", "styles", "api/none"]:
            self.assertEqual(self.request(f"{self.token}{path}").status, 404, path)
        self.assertEqual(self.request(f"{self.token}api/state", "POST").status, 405)

    def test_reports_are_those_of_the_commands(self):
        for command in ["info", "stats", "tasks", "flows", "locks", "memory"]:
            self.assertEqual(self.api(f"report/{command}"), self.report(command, self.trace))
        wanted = self.stats(self.trace, "--tree", "--from", "1ms", "--thread", "main")
        self.assertEqual(self.api("report/stats?tree=1&from=1000000&thread=main"), wanted)
        self.assertIn("sideways", self.api("report/stats?sort=sideways", 422)["error"])

    def test_a_report_takes_only_its_own_options(self):
        for path in ["export", "record", "diff"]:
            self.api(f"report/{path}", 404)
        for query in ["output=made", "format=csv", "name%20domain=x", "=x"]:
            self.api(f"report/stats?{query}", 400)
        self.assertEqual(self.api("report/stats?name=--tree")["zones"], [])

    def test_a_trace_that_is_recorded_anew_is_not_mixed_in(self):
        self.wait_until(lambda: self.api("state")["indexed"] == 1, "the index is complete")
        self.trace.write_bytes(viewed.everything().write(self).read_bytes())
        for path in ["state", "report/stats"]:
            self.assertIn("has been replaced", self.api(path, 422)["error"])

    def test_a_port_in_use_is_named(self):
        said = self.zoneline("view", self.trace, "--no-open", "--port", self.port, status=2).stderr
        self.assertIn(f"port {self.port}: Address already in use", said)


class Command(Case):
    def test_bad_input_is_refused_before_anything_is_served(self):
        trace = viewed.service().write(self)
        (self.dir / "notes.txt").write_text("These are notes, and no trace at all.")
        for arguments, cause in [
            ([], "name a trace"),
            (["nowhere.zlt"], "nowhere.zlt"),
            (["notes.txt"], "notes.txt"),
            ([trace, "--port", "70000"], "70000"),
            ([trace, "--base", "gone.zlt"], "gone.zlt"),
        ]:
            result = self.zoneline("view", "--no-open", arguments, status=2)
            self.assertEqual(result.stdout, "")
            self.assertIn(cause, result.stderr)

    def test_the_browser_gets_an_address_that_works_once(self):
        stand_in, noted = self.dir / "browser", self.dir / "address"
        stand_in.write_text(f'#!/bin/sh\necho "$1" >"{noted}"\n')
        stand_in.chmod(0o755)
        self.serve(viewed.service().write(self), env={"BROWSER": stand_in})
        address = self.wait_until(lambda: noted.exists() and noted.read_text().strip(), "the browser is started")
        ticket = urllib.parse.urlsplit(address).path
        self.assertNotEqual(ticket, self.token)
        self.assertEqual(self.request(ticket).getheader("Location"), self.token)
        self.assertEqual(self.request(ticket).status, 403)
        self.stop(self.server)

    def test_json_is_imported_once(self):
        path = self.dir / "trace.json"
        path.write_text('[{"ph": "X", "name": "a", "ts": 1, "dur": 2, "pid": 1, "tid": 1}]')
        wanted = self.stats(path)
        self.serve(path, "--no-open")
        path.unlink()
        self.assertEqual(self.api("report/stats"), wanted)
        self.stop(self.server)

    def test_only_the_viewer_loads_the_http_library(self):
        self.assertNotRegex(self.execute("ldd", support.ZONELINE).stdout, "microhttpd|gnutls")
        self.assertIn("microhttpd", self.execute("ldd", support.LIB / "zoneline" / "http.so").stdout)


class Recording(Case):
    def test_the_viewer_outlasts_the_program_and_passes_on_its_status(self):
        command = ["sh", "-c", '"$@"; exit 3', "sh", puppet.orders("ticks 5", "say hello")]
        recorder = self.start(support.ZONELINE, "record", "--view", "-o", "run.zlt", "--", command, env=viewed.NO_DESKTOP)
        said = sorted(recorder.stderr.readline() for _ in range(2))
        self.assertIn("the recording has ended", said[0])
        self.use(said[1])
        self.wait_until(lambda: not self.api("state")["growing"], "the viewer has seen the end")
        self.assertEqual(self.api("report/stats"), self.stats("run.zlt"))
        self.assertEqual(self.stop(recorder, status=3), "hello\n")

    def test_what_cannot_be_followed_says_so_and_ends(self):
        self.assertIn("ring", self.zoneline("record", "--view", "--ring", "1M", "true", status=125).stderr)
        self.assertIn("not a plain file", self.zoneline("record", "--view", "-o", "/dev/null", "true").stderr)
        self.zoneline("record", "--view", "./absent", status=127)
