"""Called with IN OUT ANS. Exits 0 if the output is right, and 1 with a reason if it is not."""

import sys
from pathlib import Path

given, output, answer = (Path(path).read_bytes().split() for path in sys.argv[1:4])
n, *numbers = map(int, given)


def distance(words: list[bytes]) -> int:
    if len(words) != 2 or not all(word.isdigit() and len(word) < 10 for word in words):
        sys.exit("expected two positions")
    i, j = map(int, words)
    if i == j or not (1 <= i <= n and 1 <= j <= n):
        sys.exit("the positions must differ, and be from 1 to n")
    return abs(numbers[i - 1] - numbers[j - 1])


best, found = distance(answer), distance(output)
if found < best:
    print("the output beats the answer", file=sys.stderr)
    sys.exit(3)
if found > best:
    sys.exit(f"the numbers differ by {found}, but {best} is possible")
