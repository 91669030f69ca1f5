"""The traces that the tests of the viewer and the report page look at."""

import random

from scripted import Script, bits

REQUESTS = 3000
PERIOD = 10_000
SLOW_REQUEST = 1234
MARKUP = '</script><img src=x onerror="document.title=1"><!--'
NO_DESKTOP = dict.fromkeys(["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION"])


def service():
    """Requests of 1 to 2 µs, one every 10 µs, each with two zones in it. One lasts 9 µs, and has text and data."""
    script, generator = Script(), random.Random(8)
    main = script.thread("main")
    for number in range(REQUESTS):
        start, length = number * PERIOD, 9000 if number == SLOW_REQUEST else generator.randrange(1000, 2000)
        main.begin("request", start, file="service.c", line=12)
        if number == SLOW_REQUEST:
            main.event("TEXT", text="GET /needle")
            main.event("ARG_INT", name="size", operands=[42])
        main.zone("parse", start + 100, start + length // 3)
        main.zone("reply", start + length // 2, start + length - 50)
        main.end(start + length)
        if number % 500 == 0:
            main.cut()
    worker = script.thread("worker")
    for number in range(3):
        worker.zone("flush", number * 10_000_000 + 1_000_000, number * 10_000_000 + 3_000_000 + number * 500_000)
    return script


def everything():
    """A millisecond with each kind of event. Times here are in microseconds."""
    script = Script()
    script.process(ending="running")
    main, worker, pool = (script.thread(name) for name in ["main", "worker", "pool"])

    def at(thread, time, kind, *operands, name=None, text=""):
        thread.event(kind, time * 1000, name, operands, text)

    for number, time in enumerate([0, 100, 200, 300, 700, 800]):
        at(main, time, "FRAME", name="render")
        at(main, time, "PLOT", bits([3, 17, float("nan"), 5, 0, 2][number]), name="queue")
        if number == 0:
            at(main, 10, "BEGIN", name="accept")
            at(main, 10, "FLOW", text="order-7")
            at(main, 20, "ALLOC", 0x1000, 4096, name="buffers")
            at(main, 30, "RANGE_START", 1, name="download")
            at(main, 80, "SEND", 0, 1, 2048)
            at(main, 100, "END")
        elif number == 1:
            at(main, 110, "BEGIN", name="update")
            at(main, 110, "LOCK_NAME", 0x10, name="cache")
            at(main, 110, "LOCK_ACQUIRED", 0x10)
            at(main, 150, "MESSAGE", 2, name="", text="cache is warm")
        elif number == 3:
            at(main, 300, "LOCK_RELEASED", 0x10)
            at(main, 310, "END")
            at(main, 400, "MARK", name="checkpoint")
            at(main, 600, "MESSAGE", 4, name="", text="disk is full")
    at(main, 800, "BEGIN", name="hang")

    at(worker, 150, "BEGIN", name="serve")
    at(worker, 150, "FLOW", text="order-7")
    at(worker, 150, "RECEIVE", 0, 1)
    at(worker, 160, "LOCK_WAIT", 0x10)
    at(worker, 300, "LOCK_ACQUIRED", 0x10)
    at(worker, 320, "LOCK_RELEASED", 0x10)
    at(worker, 350, "RANGE_END", 1)
    at(worker, 400, "END")
    at(worker, 420, "TASK_WAKE", 1)
    at(worker, 700, "STALL", 200_000)
    at(worker, 900, "LOSS", 55)

    at(pool, 0, "TASK_CREATE", 1, name="fetch")
    at(pool, 0, "TASK_ENTER", 1, 1)
    at(pool, 10, "BEGIN", name="query")
    at(pool, 250, "TASK_SUSPEND", 1, name="database")
    at(pool, 600, "TASK_ENTER", 1, 2)
    at(pool, 800, "END")
    at(pool, 1000, "TASK_FINISH", 1)
    return script


def ranks():
    """Four ranks with one pid on two hosts. Each but the last sends to the next."""
    for rank in range(4):
        script = Script(rank=rank, host=f"node{rank // 2}")
        main = script.thread("main")
        main.begin("step", 0)
        if rank > 0:
            main.event("RECEIVE", rank * 2000, operands=(0, rank))
        if rank < 3:
            main.event("SEND", rank * 2000 + 500, operands=(0, rank + 1, 1024))
        main.end(10_000)
        yield script


def markup():
    """Every name and text would be a script, if it were taken for markup."""
    script = Script()
    script.process(MARKUP)
    main = script.thread(MARKUP)
    main.begin(MARKUP, 0, domain=MARKUP, file=MARKUP)
    main.event("TEXT", text=MARKUP)
    main.event("ARG_TEXT", name=MARKUP, text=MARKUP)
    main.event("MESSAGE", 10, "", [2], MARKUP)
    main.event("MARK", 20, MARKUP)
    main.event("PLOT", 30, MARKUP)
    main.end(1000)
    return script
