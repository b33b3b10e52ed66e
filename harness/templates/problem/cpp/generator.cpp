// Prints an input. `stress` and `strengthen` call it with SEED and SIZE; plan.toml adds more.
#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

int main(int argc, char **argv) {
    std::mt19937_64 rng(std::stoull(argv[1]));
    long long size = std::stoll(argv[2]), n = size + 1;
    bool sorted = false;
    for (std::string option : std::vector(argv + 3, argv + argc)) {
        if (option.rfind("n=", 0) == 0) n = std::stoll(option.substr(2));
        sorted |= option == "sorted";
    }
    std::vector<long long> numbers(n);
    for (auto &number : numbers) number = rng() % (size * size * size * size * 10 + 1);
    if (sorted) std::sort(numbers.begin(), numbers.end());
    std::printf("%lld\n", n);
    for (int i = 0; i < n; i++) std::printf("%lld%c", numbers[i], i + 1 < n ? ' ' : '\n');
}
