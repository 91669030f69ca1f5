"""The benchmark's tables, and the targets that its figures are held to."""

import math

ZONES = ("zones", "zones", "{:,.0f}")
PEAK = ("peak_mb", "peak MB", "{:.1f}")
COLUMNS = {
    "speed": [
        ZONES,
        ("runs", "runs", "{}"),
        ("ns", "ns/zone", "{:.2f}"),
        ("min_ns", "min", "{:.2f}"),
        ("max_ns", "max", "{:.2f}"),
        ("added_ns", "added", "{:.2f}"),
        ("recorder_ns", "writer CPU ns/zone", "{:.1f}"),
        ("stalled_ms", "stalled ms", "{:.1f}"),
        ("close_ms", "closed after ms", "{:.1f}"),
        ("bytes", "bytes/zone", "{:.3f}"),
    ],
    "memory": [ZONES, PEAK],
    "stats": [ZONES, ("seconds", "seconds", "{:.3f}"), ("ns", "ns/zone", "{:.1f}"), PEAK],
    "latency": [
        ("annotations", "annotations", "{:,}"),
        ("p50_ns", "p50 ns", "{:,}"),
        ("p99_ns", "p99 ns", "{:,}"),
        ("p9999_ns", "p99.99 ns", "{:,}"),
        ("max_ns", "worst ns", "{:,}"),
        ("lost_events", "dropped", "{:,}"),
    ],
    "start": [("alone_ms", "alone ms", "{:.2f}"), ("recorded_ms", "recorded ms", "{:.2f}")],
}


def _print_aligned(title, lines, left_columns=1):
    widths = [max(map(len, column)) for column in zip(*lines)]
    print(f"\n{title}")
    for line in lines:
        cells = [(str.ljust if i < left_columns else str.rjust)(cell, widths[i]) for i, cell in enumerate(line)]
        print("  " + "  ".join(cells).rstrip(), flush=True)


def print_table(title, part, rows):
    if rows:
        lines = [["", *(heading for _, heading, _ in COLUMNS[part])]]
        for row in rows:
            cells = ("" if row.get(key) is None else form.format(row[key]) for key, _, form in COLUMNS[part])
            lines.append([row["label"], *cells])
        _print_aligned(title, lines)


def targets(results):
    """Each target with its figure, which is None if this run did not measure it."""

    def figure(part, backend, key, index=0, **where):
        rows = [row for row in results.get(part, []) if row["backend"] == backend and where.items() <= row.items()]
        value = rows[index].get(key) if index < len(rows) else None
        return math.nan if value is None else value

    def speed(workload, backend, key="ns"):
        return figure("speed", backend, key, workload=workload, threads=1)

    def ratio(a, b):
        return a / b if b > 0 else math.nan

    def against(workload, backend, key="ns"):
        return ratio(speed(workload, "zoneline", key), speed(workload, backend, key))

    def empty_ratio(backend, other):
        return ratio(speed("empty", backend), speed("empty", other))

    tracy = "Tracy's unconnected" if any("unconnected" in row["label"] for row in results["speed"]) else "Tracy's"
    faster_than_tracy = ratio(1, against("empty", "tracy-c"))
    faster_stats = ratio(figure("stats", "tracy-cxx", "ns"), figure("stats", "zoneline", "ns"))
    start_ms = figure("start", "zoneline", "recorded_ms") - figure("start", "zoneline", "alone_ms")
    table = [
        ("empty zone, against the floor", against("empty", "floor"), "at most", 1.1, "x"),
        (f"empty zone, faster than {tracy} C API", faster_than_tracy, "at least", 2, "x"),
        (f"added to a request, against {tracy} C++ API", against("request", "tracy-cxx", "added_ns"), "at most", 0.5, "x"),
        ("dormant zone, over no annotation", speed("empty", "dormant", "added_ns"), "at most", 1, " ns"),
        ("enter and suspend a task, against the floor", against("task-switch", "floor"), "at most", 1.5, "x"),
        ("zone in a task, against the floor", against("task-zone", "floor"), "at most", 1.1, "x"),
        ("sampled-out task, over no annotation", speed("task-skipped", "zoneline", "added_ns"), "at most", 5, " ns"),
        ("NVTX push and pop, against the floor", empty_ratio("nvtx", "floor"), "at most", 2, "x"),
        ("NVTX push and pop, faster than under nsys", empty_ratio("nsys", "nvtx"), "at least", 8, "x"),
        ("ITT task, against the floor", empty_ratio("itt", "floor"), "at most", 1.5, "x"),
        ("function call, against the floor", empty_ratio("functions", "floor"), "at most", 1.5, "x"),
        ("function call, faster than under uftrace", empty_ratio("uftrace", "functions"), "at least", 2, "x"),
        ("memory", figure("memory", "zoneline", "peak_mb"), "at most", 64, " MB"),
        ("memory, at ten times the zones", figure("memory", "zoneline", "peak_mb", 1), "at most", 64, " MB"),
        ("file size, against Tracy's", against("request", "tracy-cxx", "bytes"), "at most", 0.7, "x"),
        ("stats, faster than tracy-csvexport", faster_stats, "at least", 3, "x"),
        ("stats, memory", figure("stats", "zoneline", "peak_mb"), "at most", 64, " MB"),
        ("record of one zone, over the program alone", start_ms, "at most", 10, " ms"),
    ]
    for bridge in ("tracy", "itt", "nvtx", "apex"):
        own_ns = speed("empty", f"{bridge}-c")
        allowed = round(max(10, 0.15 * own_ns), 1)
        table.append((f"empty zone via {bridge}, over its C API", speed("empty", f"via-{bridge}") - own_ns, "at most", allowed, " ns"))
    return [
        {
            "target": name,
            "goal": f"{bound} {limit}{unit}",
            "figure": None if math.isnan(value) else value,
            "unit": unit,
            "met": None if math.isnan(value) else value <= limit if bound == "at most" else value >= limit,
        }
        for name, value, bound, limit, unit in table
    ]


def print_targets(title, rows):
    verdicts = {None: "not measured", True: "met", False: "MISSED"}
    lines = [
        [row["target"], row["goal"], "" if row["met"] is None else f"{row['figure']:.2f}{row['unit']}", verdicts[row["met"]]]
        for row in rows
    ]
    _print_aligned(title, lines, left_columns=2)
