// Compares an output with the answer. Exits 0 if they agree, and 1 if they do not.
// Arguments: IN OUT ANS tokens|lines|trimmed|exact|unordered keep-case|ignore-case [ABSOLUTE RELATIVE]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

using Text = std::string_view;
double absolute = -1, relative = -1;

std::string read_file(const char *path, bool ignores_case) {
    std::FILE *file = std::fopen(path, "rb");
    if (!file) std::exit(3);
    std::string text;
    static char chunk[1 << 16];
    while (size_t length = std::fread(chunk, 1, sizeof chunk, file)) text.append(chunk, length);
    if (ignores_case) {
        for (char &c : text) c += c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0;
    }
    return text;
}

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

Text next_token(Text &text) {
    size_t start = 0;
    while (start < text.size() && is_blank(text[start])) start++;
    size_t end = start;
    while (end < text.size() && !is_blank(text[end])) end++;
    Text token = text.substr(start, end - start);
    text.remove_prefix(end);
    return token;
}

Text next_line(Text &text) {
    Text line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

// Only decimal notation is a number.
bool parse(Text token, double &number) {
    std::string copy(token);
    char *end;
    number = std::strtod(copy.c_str(), &end);
    return !token.empty() && token.find_first_not_of("0123456789+-.eE") == Text::npos && !*end && std::isfinite(number);
}

bool same_tokens(Text output, Text answer) {
    for (;;) {
        Text found = next_token(output), expected = next_token(answer);
        double x, y;
        if (found == expected) {
            if (found.empty()) return true;
        } else if (absolute < 0 || !parse(found, x) || !parse(expected, y) ||
                   std::fabs(x - y) > std::max(absolute, relative * std::fabs(y)) * (1 + 1e-9)) {
            return false;
        }
    }
}

// The lines that are not blank, each with single spaces between its tokens, in order.
std::vector<std::string> sorted_lines(Text text) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        Text line = next_line(text);
        std::string joined;
        for (Text token; !(token = next_token(line)).empty();) (joined += token) += ' ';
        if (!joined.empty()) lines.push_back(joined);
    }
    std::sort(lines.begin(), lines.end());
    return lines;
}

Text without_trailing_blanks(Text text) {
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

bool agree(Text layout, Text output, Text answer) {
    if (layout == "exact") return output == answer;
    if (layout == "tokens") return same_tokens(output, answer);
    if (layout == "unordered") return sorted_lines(output) == sorted_lines(answer);
    while (!output.empty() || !answer.empty()) {
        Text found = without_trailing_blanks(next_line(output));
        Text expected = without_trailing_blanks(next_line(answer));
        if (layout == "trimmed" ? found != expected : !same_tokens(found, expected)) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc < 6) return 3;
    if (argc >= 8) absolute = std::atof(argv[6]), relative = std::atof(argv[7]);
    bool ignores_case = argv[5] == Text("ignore-case");
    bool is_right = agree(argv[4], read_file(argv[2], ignores_case), read_file(argv[3], ignores_case));
    std::fputs(is_right ? "the output is right\n" : "the output differs from the answer\n", stderr);
    return !is_right;
}
