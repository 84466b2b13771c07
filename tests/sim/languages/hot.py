"""Spends most of its time in hot, and the rest in the standard library; then the same in a forked child."""
import fractions
import os
import time


def hot(rounds: int) -> int:
    state = 1
    for i in range(rounds):
        state = (state * 31 + i) & 0xFFFF
    return state


class Client:
    def via_library(self, count: int) -> fractions.Fraction:
        return sum((fractions.Fraction(1, 1 + i % 7) for i in range(count)), fractions.Fraction())


def work(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        hot(100_000)
        Client().via_library(800)


work(0.5)
if os.fork() == 0:
    work(0.5)
    os._exit(0)
os.wait()
