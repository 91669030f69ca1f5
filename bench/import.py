"""Measures `zoneline import` on generated Chrome JSON, and checks that every zone arrived.

    python3 bench/import.py [--build build] [--megabytes 1000] [--shapes complete,gzip]

Each file is written to TMPDIR, else /var/tmp, and is read from the page cache. Speed is bytes of JSON over the time of
the whole command, which runs on one thread. Memory is its peak resident set.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_MB_PER_SECOND = 100
TARGET_PEAK_MB = 256
REQUESTS = 2000  # in a block


def request_zones(generator):
    """Trees of four zones on eight threads, children first: (tid, name, start, end), in nanoseconds below 10^8."""
    for request in range(REQUESTS):
        start = request * 50_000 + generator.randrange(1000)
        cuts = sorted(generator.sample(range(start + 1, start + 48_000), 6))
        for first, last in (*zip(cuts[::2], cuts[1::2]), (start, start + 48_000)):
            yield 4100 + request % 8, f"Module::function{generator.randrange(500)}", first, last


def timestamp(nanoseconds, shape):
    """Blocks follow each other, but in a scattered file each has requests from the whole run."""
    request, offset = divmod(nanoseconds, 50_000)
    return f"{10_000 + request}@{offset / 1000:06.3f}" if shape == "scattered" else f"17@{nanoseconds / 1000:09.3f}"


def block_of(shape):
    """The text of many events, in which @ stands for the block's number. Each zone is in it once."""
    generator = random.Random(1)
    lines = []
    for tid, name, start, end in request_zones(generator):
        if shape == "names":
            name += "<@>"
        common = f'"pid":4100,"tid":{tid},"cat":"app","name":"{name}"'
        arguments = f'"args":{{"bytes":{generator.randrange(10**6)}}}'
        first, last = timestamp(start, shape), timestamp(end, shape)
        if shape == "begin-end":
            lines.append((start, f'{{"ph":"B",{common},"ts":{first},{arguments}}}'))
            lines.append((end, f'{{"ph":"E",{common},"ts":{last}}}'))
        else:
            order = generator.random() if shape == "scattered" else end
            lines.append((order, f'{{"ph":"X",{common},"ts":{first},"dur":{(end - start) / 1000},{arguments}}}'))
    return "".join(line + ",\n" for _, line in sorted(lines)).encode()


def generate(path, shape, megabytes):
    """Returns the size of the JSON and its number of zones."""
    block, size, blocks = block_of(shape), 0, 0
    with gzip.open(path, "wb", 1) if shape == "gzip" else open(path, "wb") as file:
        file.write(b'{"traceEvents":[\n')
        while size < megabytes * 10**6:
            size += file.write(block.replace(b"@", b"%06d" % blocks))
            blocks += 1
        file.write(b"{}]}\n")
    return size, blocks * REQUESTS * 4


def measure(zoneline, shape, megabytes):
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as folder:
        source, trace = Path(folder, "trace.json"), Path(folder, "trace.zlt")
        size, zones = generate(source, shape, megabytes)
        began = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(zoneline, [zoneline, "import", source, "-o", trace], os.environ), 0)
        wall = time.perf_counter() - began
        if status:
            sys.exit(f"{shape}: the import failed")
        threads = json.loads(subprocess.check_output([zoneline, "info", trace, "--format=json"]))["threads"]
        if (arrived := sum(thread["zones"] for thread in threads)) != zones:
            sys.exit(f"{shape}: {arrived:,} of {zones:,} zones arrived")
        cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 10**6
        met = size / 10**6 / cpu >= TARGET_MB_PER_SECOND and peak <= TARGET_PEAK_MB
        figures = size / 10**6, zones, size / 10**6 / wall, size / 10**6 / cpu, peak, trace.stat().st_size / 10**6
        print(f"{shape:10}", *(f"{figure:12,.0f}" for figure in figures), " met" if met else " MISSED", flush=True)


def main():
    shapes = ["complete", "begin-end", "scattered", "names", "gzip"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--megabytes", type=int, default=1000, help="of JSON in each file")
    parser.add_argument("--shapes", default=",".join(shapes[:4]), help=f"some of {','.join(shapes)}")
    arguments = parser.parse_args()
    if not set(arguments.shapes.split(",")) <= set(shapes):
        parser.error(f"the shapes are {', '.join(shapes)}")
    print(f"Target: {TARGET_MB_PER_SECOND} MB a second of CPU time, in {TARGET_PEAK_MB} MB")
    print(f"{'shape':10}", *(f"{title:>12}" for title in ("JSON MB", "zones", "MB/s wall", "MB/s CPU", "peak MB", "trace MB")))
    for shape in arguments.shapes.split(","):
        measure(arguments.build / "bin" / "zoneline", shape, arguments.megabytes)


if __name__ == "__main__":
    main()
