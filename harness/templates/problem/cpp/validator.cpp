// Exits 0 if the input is legal. `--group NAME` adds the limits of that subtask.
#include <cstdio>
#include <cstdlib>
#include <string>

void require(bool holds, const char *rule) {
    if (holds) return;
    std::fprintf(stderr, "%s\n", rule);
    std::exit(1);
}

// Reads a number from `low` to `high`, and the one character that must follow it.
long long read_number(long long low, long long high, char end) {
    std::string digits;
    int c;
    while ((c = std::getchar()) >= '0' && c <= '9' && digits.size() < 18) digits += c;
    require(!digits.empty() && (digits == "0" || digits[0] != '0'), "not a plain number");
    require(c == end, "a space or a line end is out of place");
    long long number = std::stoll(digits);
    require(low <= number && number <= high, "a number is out of range");
    return number;
}

int main(int argc, char **argv) {
    std::string group = argc > 2 && argv[1] == std::string("--group") ? argv[2] : "";
    long long n = read_number(2, group == "small" ? 300 : 200000, '\n'), last = 0;
    for (int i = 0; i < n; i++) {
        last = read_number(group == "sorted" ? last : 0, 1000000000, i + 1 < n ? ' ' : '\n');
    }
    require(std::getchar() == EOF, "there is more after the numbers");
}
