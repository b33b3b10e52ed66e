// The closest two numbers are neighbours once the list is sorted.
#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    int n, best = 0;
    std::scanf("%d", &n);
    std::vector<std::pair<int, int>> numbers(n);
    for (int i = 0; i < n; i++) {
        std::scanf("%d", &numbers[i].first);
        numbers[i].second = i + 1;
    }
    std::sort(numbers.begin(), numbers.end());
    auto gap = [&](int k) { return numbers[k + 1].first - numbers[k].first; };
    for (int k = 1; k + 1 < n; k++) {
        if (gap(k) < gap(best)) best = k;
    }
    std::printf("%d %d\n", numbers[best].second, numbers[best + 1].second);
}
