"""Random schedules of tasks, and the answers for them by a method that shares nothing with the product's: time passes
one nanosecond at a time, and each nanosecond of running is a node in an explicit graph of dependencies."""

import collections
import random

from scripted import Script

Counter = collections.Counter


class Strand:
    """A task or a thread. `after` lists the graph's nodes that its next step has to follow."""

    def __init__(self, id=None, name="", state="runnable"):
        self.id, self.name, self.state = id, name, state
        self.after, self.early_wake, self.worker, self.reason = [], None, None, None
        self.phase, self.figures, self.waits = 0, Counter(), Counter()


class Worker(Strand):
    def __init__(self, thread):
        super().__init__()
        self.thread, self.stack, self.asleep = thread, [], False

    @property
    def actor(self):
        return self.stack[-1] if self.stack else self


class Schedule:
    def __init__(self, seed, length, window):
        self.random, self.window, self.time = random.Random(seed), window, 0
        self.script = Script()
        self.script.process(ending="running")
        self.workers = [Worker(self.script.thread(f"w{n}")) for n in range(self.random.randint(1, 4))]
        self.tasks, self.futures, self.messages = [], {}, collections.defaultdict(collections.deque)
        self.predecessors = []
        actions = [self.create, self.enter, self.enter, self.enter, self.leave, self.leave, self.wake, self.wake]
        actions += [self.fulfil, self.await_future, self.send, self.receive, self.steal, self.rename, self.sleep]
        while self.time < length:
            worker = self.random.choice(self.workers)
            if worker.asleep:
                self.emit(worker, "WORKER_WAKE")
                worker.asleep = False
            else:
                self.random.choice(actions)(worker)
            for _ in range(self.random.randint(1, 3)):
                self.tick()
        self.script.end = self.time

    def span(self):
        lengths = []
        for predecessors in self.predecessors:
            lengths.append(1 + max((lengths[node] for node in predecessors), default=0))
        return max(lengths, default=0)

    def in_window(self):
        return self.window[0] <= self.time <= self.window[1]

    def tick(self):
        inside = self.window[0] <= self.time < self.window[1]
        self.time += 1
        for task in self.tasks if inside else ():
            if task.state == "running" and task is task.worker.actor:
                task.figures["running_ns"] += 1
                task.worker.figures["running_ns"] += 1
                self.predecessors.append(task.after)
                task.after = [len(self.predecessors) - 1]
            elif task.state != "finished":
                task.figures["hosting_ns" if task.state == "running" else task.state + "_ns"] += 1
                task.waits[task.reason] += task.state == "suspended"

    def emit(self, worker, kind, *operands, name=None, text=""):
        worker.thread.event(kind, self.time, name, operands, text)
        if self.random.random() < 0.05:
            worker.thread.cut()

    def some_task(self, *states):
        return self.random.choice([task for task in self.tasks if task.state in states] or [None])

    def depend(self, strand, nodes):
        if self.time <= self.window[1]:
            strand.after = list({*strand.after, *nodes})

    def create(self, worker):
        task = Strand(len(self.tasks) + 1, self.random.choice("abc"), self.random.choice(["staged", "runnable"]))
        self.emit(worker, "TASK_STAGE" if task.state == "staged" else "TASK_CREATE", task.id, name=task.name)
        self.depend(task, worker.actor.after)
        self.tasks.append(task)

    def enter(self, worker):
        task = self.some_task("runnable") if self.random.random() < 0.9 else self.some_task("suspended")
        if not task or len(worker.stack) == 3:
            return
        if task.state == "suspended" and worker.stack:
            self.depend(task, worker.actor.after)
        task.phase += 1
        self.emit(worker, "TASK_ENTER", task.id, task.phase)
        task.figures["phases"] += self.in_window()
        task.figures["migrations"] += self.in_window() and task.worker not in (None, worker)
        task.state, task.worker = "running", worker
        worker.stack.append(task)

    def leave(self, worker):
        if not worker.stack:
            return
        task, kind = worker.stack.pop(), self.random.choice(["SUSPEND", "SUSPEND", "YIELD", "FINISH"])
        task.reason = self.random.choice(["io", "lock", "timer"])
        self.emit(worker, "TASK_" + kind, task.id, name=task.reason if kind == "SUSPEND" else None)
        task.state = {"SUSPEND": "suspended", "YIELD": "runnable", "FINISH": "finished"}[kind]
        if kind == "SUSPEND" and task.early_wake is not None:
            self.depend(task, task.early_wake)
            task.state, task.early_wake = "runnable", None

    def wake(self, worker):
        task = self.some_task("staged", "suspended") if self.random.random() < 0.8 else self.some_task("running", "runnable")
        if not task:
            return
        self.emit(worker, "TASK_READY" if task.state == "staged" else "TASK_WAKE", task.id)
        if task.state == "running" and task.early_wake is None:
            task.early_wake = worker.actor.after
        elif task.state in ("staged", "suspended"):
            self.depend(task, worker.actor.after)
            task.state = "runnable"

    def signal(self, worker, kind, key):
        self.emit(worker, kind, *key[:2], text=key[2])

    def some_key(self):
        return self.random.choice([(0, 0, ""), (0, 1, ""), (1, 1, ""), (0, 0, "1"), (0, 0, "reply")])

    def fulfil(self, worker):
        key = self.some_key()
        self.signal(worker, "FULFIL", key)
        self.futures[key] = worker.actor.after

    def await_future(self, worker):
        if (key := self.some_key()) in self.futures:
            self.signal(worker, "AWAITED", key)
            self.depend(worker.actor, self.futures[key])

    def send(self, worker):
        key = self.some_key()
        self.signal(worker, "SEND", key)
        self.messages[key].append(worker.actor.after)

    def receive(self, worker):
        if self.messages[key := self.some_key()]:
            self.signal(worker, "RECEIVE", key)
            self.depend(worker.actor, self.messages[key].popleft())

    def steal(self, worker):
        if task := self.some_task("runnable"):
            self.emit(worker, "TASK_STOLEN", task.id, 0)
            task.figures["steals"] += self.in_window()

    def rename(self, worker):
        if task := self.some_task("runnable", "running", "suspended"):
            task.name = self.random.choice("abcd")
            self.emit(worker, "TASK_RENAME", task.id, name=task.name)

    def sleep(self, worker):
        if not worker.stack:
            self.emit(worker, "WORKER_SLEEP")
            worker.asleep = True
            worker.figures["sleeps"] += self.in_window()
