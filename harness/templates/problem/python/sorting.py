"""The closest two numbers are neighbours once the list is sorted."""

n = int(input())
numbers = list(map(int, input().split()))
order = sorted(range(n), key=numbers.__getitem__)
rising = sorted(numbers)
gaps = [rising[k + 1] - rising[k] for k in range(n - 1)]
k = gaps.index(min(gaps))
print(order[k] + 1, order[k + 1] + 1)
