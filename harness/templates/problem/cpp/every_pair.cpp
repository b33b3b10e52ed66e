// Tries every pair, which is too slow for a long list.
// @score: 30
#include <cstdio>
#include <cstdlib>
#include <vector>

int main() {
    int n, first = 0, second = 1;
    std::scanf("%d", &n);
    std::vector<int> numbers(n);
    for (int &number : numbers) std::scanf("%d", &number);
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < j; i++) {
            if (std::abs(numbers[i] - numbers[j]) < std::abs(numbers[first] - numbers[second])) first = i, second = j;
        }
    }
    std::printf("%d %d\n", first + 1, second + 1);
}
