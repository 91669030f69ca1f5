"""`zoneline report` writes one page that needs nothing else."""

import browser
import viewed
from scripted import Script


class ReportPage(browser.TestCase):
    def report_on(self, trace, *options):
        page = self.new_path(".html")
        self.zoneline("report", trace, "-o", page, *options)
        self.visit(page.as_uri(), offline=True)
        self.shows("h1", trace.name)
        return page

    def test_it_has_the_numbers_of_stats(self):
        trace = viewed.service().write(self)
        page = self.report_on(trace)
        self.assert_shows_statistics(trace)
        self.assertEqual([url for url in self.page.requests() if not url.startswith("blob:")], [page.as_uri()])

        self.click(".statistics tr:has-text('parse')")
        bins = self.page.run("() => [...document.querySelectorAll('.bin')].map((bin) => +bin.dataset.count)")
        self.assertEqual(bins, [row["count"] for row in self.stats(trace, "--histogram", "parse")["histogram"]])

        self.assertLessEqual({"all", "flush", "request", "reply"}, set(self.labels(".flame canvas")))
        graph = self.rect(".flame canvas")
        self.page.mouse.click(graph["right"] - 5, graph["top"] + 30)
        self.settle()
        self.assertEqual({"flush", "request"} & set(self.labels(".flame canvas")), {"request"})

        self.report_on(trace, "--from", "10ms")
        self.assert_shows_statistics(trace, "--from", "10ms")

    def test_names_are_never_markup(self):
        self.report_on(viewed.markup().write(self))
        self.assertEqual(self.table(".statistics table")[0]["name"], viewed.MARKUP)
        self.assertIn(viewed.MARKUP, self.labels(".flame canvas"))
        self.assertEqual(self.texts("img"), [])

    def test_an_empty_or_cut_trace_says_so(self):
        self.report_on(Script().write(self))
        self.shows(".note", "No zone has finished")
        trace = viewed.service().write(self)
        trace.write_bytes(trace.read_bytes()[:-100])
        self.report_on(trace)
        self.shows(".banner", "cut short")

    def test_a_failure_harms_no_file(self):
        trace, page = viewed.service().write(self), self.dir / "page.html"
        before = trace.read_bytes()
        self.zoneline("report", trace, "-o", trace, status=2)
        self.assertEqual(trace.read_bytes(), before)
        page.write_text("earlier")
        self.assertIn("nowhere", self.zoneline("report", "nowhere", "-o", page, status=2).stderr)
        self.assertEqual(page.read_text(), "earlier")
        self.assertIn("-o", self.zoneline("report", trace, status=2).stderr)
