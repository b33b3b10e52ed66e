"""Tries every pair, which is too slow for a long list."""

# @score: 30

n = int(input())
numbers = list(map(int, input().split()))
_, i, j = min((abs(numbers[i] - numbers[j]), i, j) for j in range(n) for i in range(j))
print(i + 1, j + 1)
