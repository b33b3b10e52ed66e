// Called with IN OUT ANS. Exits 0 if the output is right, and 1 with a reason if it is not.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

const int WRONG = 1, JURY_FAULT = 3;

void require(bool holds, int verdict, const char *reason) {
    if (holds) return;
    std::fprintf(stderr, "%s\n", reason);
    std::exit(verdict);
}

long long distance(const char *path, const std::vector<long long> &numbers, int verdict) {
    std::ifstream file(path);
    long long i, j, n = numbers.size();
    char more;
    require(file >> i >> j && !(file >> more), verdict, "expected two positions");
    require(i != j && 1 <= i && i <= n && 1 <= j && j <= n, verdict, "the positions must differ, and be from 1 to n");
    return std::llabs(numbers[i - 1] - numbers[j - 1]);
}

int main(int, char **argv) {
    std::ifstream input(argv[1]);
    int n;
    input >> n;
    std::vector<long long> numbers(n);
    for (auto &number : numbers) input >> number;
    long long best = distance(argv[3], numbers, JURY_FAULT), found = distance(argv[2], numbers, WRONG);
    require(found >= best, JURY_FAULT, "the output beats the answer");
    require(found == best, WRONG, "two other numbers are closer");
}
