"""The manual's links lead somewhere, and its examples compile and run."""

import os
import re

import collected
import support
from doc_examples import APP, FIXTURES, NOT_RUN, PRELUDE, SURROUNDINGS

PAGES = [support.SOURCE / "README.md", *sorted((support.SOURCE / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


def blocks(*languages):
    for page in PAGES:
        for language, code in BLOCK.findall(page.read_text()):
            if language in languages:
                yield page.name, language, code


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(support.TestCase):
    def test_links(self):
        linked = set()
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = (page.parent / path).resolve() if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))
                    if page == PAGES[0]:
                        linked.add(target)
        self.assertEqual(set(PAGES[1:]) - linked, set(), "the README lists every page")

    def test_programs_record_the_names_that_they_give(self):
        for page, language, code in blocks("c", "cpp"):
            with self.subTest(page=page, code=code[:60]):
                (around,) = [text for key, text in SURROUNDINGS.items() if key in code]
                source = PRELUDE + around.replace("EXAMPLE", re.sub(r"(?m)^ *\.\.\.$", "", code))
                cxx = language == "cpp"
                program = self.compile(source, "-Wall", "-Werror", cxx=cxx)
                trace = self.record(program)
                self.assertEqual(self.info(trace)["mistakes"], [])
                exported = self.zoneline("export", trace, "--format", "csv", "-o", "-").stdout
                for name in re.findall(r'\b(?:ZL_\w+|annotated|self)\([^"\n]*"([^"%]+)"', code):
                    self.assertIn(name, exported)

    def test_commands_name_options_that_exist(self):
        for page, _, script in blocks("sh", ""):
            for command, rest in re.findall(r"(?m)\bzoneline ([a-z]+) ([^|#\n]*)", script):
                usage = self.zoneline(command, "--help").stdout
                for option in re.findall(r"(?<!\S)--[a-z-]+", re.split(r" (?:-- |\./)", rest)[0]):
                    with self.subTest(page=page, command=command, option=option):
                        self.assertRegex(usage, rf"{option}\b")

    def test_scripts_run(self):
        app = self.compile(APP)
        path = f"{support.ZONELINE.parent}:{os.environ['PATH']}"
        for page, _, script in blocks("sh"):
            lines = [line for line in script.splitlines() if not re.search(NOT_RUN, line)]
            if not any(re.search(r"\bzoneline [a-z]", line) for line in lines):
                continue
            with self.subTest(page=page, script=script[:60]):
                for name in re.findall(r"record --(itt|nvtx|mpi)", "\n".join(lines)):
                    if not collected.collector(name).exists():
                        self.skipTest(f"the {name} collector was not built")
                folder = self.new_path()
                folder.mkdir()
                for name in set(re.findall(r"\./([\w-]+)", script)) | {"app"}:
                    (folder / name).symlink_to(app)
                self.execute("bash", "-ec", FIXTURES, cwd=folder, env={"PATH": path})
                self.execute(support.OFFLINE, "bash", "-eo", "pipefail", "-c", "\n".join(lines), cwd=folder, env={"PATH": path})
