"""The traces that the tests of the viewer and the report page look at."""

import random

from scripted import Script

REQUESTS = 3000
PERIOD = 10_000
SLOW_REQUEST = 1234
MARKUP = '</script><img src=x onerror="document.title=1"><!--'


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
