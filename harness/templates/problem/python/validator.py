"""Exits 0 if the input is legal. `--group NAME` adds the limits of that subtask."""

import re
import sys

group = sys.argv[2] if sys.argv[1:2] == ["--group"] else ""
text = sys.stdin.buffer.read().decode("latin-1")
lines = [line.split(" ") for line in text.split("\n")]


def require(holds: bool, rule: str) -> None:
    if not holds:
        sys.exit(rule)


require(
    len(lines) == 3 and len(lines[0]) == 1 and lines[2] == [""],
    "there must be two lines",
)
words = lines[0] + lines[1]
require(
    all(map(re.compile("0|[1-9][0-9]{0,9}").fullmatch, words)), "not a plain number"
)
n, *numbers = map(int, words)
require(2 <= n <= (300 if group == "small" else 200_000), "n is out of range")
require(len(numbers) == n, "there must be n numbers")
require(max(numbers) <= 10**9, "a number is too large")
require(group != "sorted" or numbers == sorted(numbers), "the numbers must rise")
