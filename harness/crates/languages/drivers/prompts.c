/* Is linked with a submission in C or C++, and marks in its output where it asks for input.
 *
 * Input is handed over a word at a time, as a person would type it. The judge reads the marks, and
 * the engine's check/prompts.rs says what each means. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __cplusplus
#include <iostream>
#endif

enum { MAX_MARKS = 10000 };

static ssize_t read_word(void *cookie, char *to, size_t size) {
    static char waiting[1 << 16];
    static long at, end, marks;
    size_t length = 0;
    int is_marked = marks++ < MAX_MARKS;
    (void)cookie;
    if (at >= end) {
        at = 0;
        end = syscall(SYS_read, 0, waiting, sizeof waiting);
    }
    if (is_marked) {
#ifdef __cplusplus
        std::cout.flush();
#endif
        fputs(at < end ? "\036R" : "\036E", stdout);
        fflush(stdout);
    }
    while (at < end && length < size) {
        char next = to[length++] = waiting[at++];
        if (is_marked && (next == ' ' || next == '\n' || next == '\t')) break;
    }
    return end < 0 ? -1 : (ssize_t)length;
}

__attribute__((constructor(101))) static void replace_stdin(void) {
    static cookie_io_functions_t functions;
    functions.read = read_word;
    stdin = fopencookie(NULL, "r", functions);
#ifdef __GLIBC__
    /* After `sync_with_stdio(false)`, `cin` reads whatever descriptor `stdin` names. */
    stdin->_fileno = 0;
#endif
}

#ifdef __cplusplus
/* `cin` then calls this, and not stdio. */
extern "C" __attribute__((weak)) ssize_t read(int file, void *to, size_t size) {
    return file == 0 ? read_word(NULL, (char *)to, size) : syscall(SYS_read, file, to, size);
}

namespace {
/* `cin` may have taken hold of the old `stdin` before it was replaced. */
struct StdinBuffer : std::streambuf {
    std::ios_base::Init streams;
    int last;
    StdinBuffer() : last(EOF) { std::cin.rdbuf(this); }
    int underflow() { return ungetc(getc(stdin), stdin); }
    int uflow() { return last = getc(stdin); }
    int pbackfail(int c) { return ungetc(c == EOF ? last : c, stdin); }
};
__attribute__((init_priority(102))) StdinBuffer buffer;
}
#endif
