"""Draws 10 W in a function of Python, and 20 W and 40 W in two of a C++ extension."""
import importlib
import random
import time

extension = importlib.import_module("sim_extension")


def in_python(seconds: float) -> None:
    now_ns = time.thread_time_ns()
    end_ns = now_ns + int(seconds * 1e9)
    while now_ns < end_ns:
        state = 1
        for i in range(3000):
            state = (state * 31 + i) & 0xFFFF
        before_ns, now_ns = now_ns, time.thread_time_ns()
        extension.declare(10, now_ns - before_ns)


def calls_frugal(seconds: float) -> None:
    extension.frugal(seconds)


def calls_hungry(seconds: float) -> None:
    extension.hungry(seconds)


random.seed(1)
for _ in range(20):
    for phase in random.sample([in_python, calls_frugal, calls_hungry], 3):
        phase(random.uniform(0.08, 0.2))
