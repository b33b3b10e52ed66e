"""Prints an input. `stress` and `strengthen` call it with SEED and SIZE; plan.toml adds more."""

import random
import sys

seed, size, *options = sys.argv[1:]
rng = random.Random(int(seed))
n = next((int(word[2:]) for word in options if word.startswith("n=")), int(size) + 1)
numbers = [rng.randint(0, int(size) ** 4 * 10) for _ in range(n)]
if "sorted" in options:
    numbers.sort()
print(n)
print(*numbers)
