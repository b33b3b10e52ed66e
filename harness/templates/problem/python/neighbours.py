"""Compares only neighbours, which is enough when the list is sorted."""

# @passes: sorted
# @fails: small full

n = int(input())
numbers = list(map(int, input().split()))
_, i = min((abs(numbers[i + 1] - numbers[i]), i) for i in range(n - 1))
print(i + 1, i + 2)
