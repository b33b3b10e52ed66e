// Compares only neighbours, which is enough when the list is sorted.
// @passes: sorted
// @fails: small full
#include <cstdio>
#include <cstdlib>
#include <vector>

int main() {
    int n, best = 0;
    std::scanf("%d", &n);
    std::vector<int> numbers(n);
    for (int &number : numbers) std::scanf("%d", &number);
    auto gap = [&](int i) { return std::abs(numbers[i + 1] - numbers[i]); };
    for (int i = 1; i + 1 < n; i++) {
        if (gap(i) < gap(best)) best = i;
    }
    std::printf("%d %d\n", best + 1, best + 2);
}
