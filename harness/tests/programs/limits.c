/* Misbehaves in the way that its input names, within bounds of its own, and then prints "done". */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)

static long amount;
static char block[1 << 20];

static void spin(clockid_t clock, long millis) {
    struct timespec now;
    do {
        for (volatile int i = 0; i < 20000; i++) {}
        clock_gettime(clock, &now);
    } while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < millis);
}

static void *spin_thread(void *unused) {
    spin(CLOCK_THREAD_CPUTIME_ID, amount);
    return unused;
}

static void touch(volatile char *memory, long mib) {
    for (long at = 0; at < mib * MIB; at += 4096) memory[at] = 1;
}

static long recurse(long depth) {
    volatile char frame[1024];
    frame[0] = 1;
    return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

int main(void) {
    char way[32];
    if (scanf("%31s %ld", way, &amount) != 2) return 9;
    alarm(120);
#define WAY(name) if (!strcmp(way, name))
    WAY("spin") { signal(SIGTERM, SIG_IGN); spin(CLOCK_PROCESS_CPUTIME_ID, amount); }
    WAY("sleep") sleep(amount);
    WAY("orphan") if (!fork()) { execlp("sleep", "sleep", "59.0417", NULL); _exit(1); }
    WAY("late") if (fork()) return 0; else usleep(amount * 1000);
    WAY("late-spin") if (fork()) return 0; else spin(CLOCK_PROCESS_CPUTIME_ID, amount);
    WAY("runaway") if (!fork()) { spin(CLOCK_PROCESS_CPUTIME_ID, amount); _exit(0); }
    WAY("unshared") for (long i = 0; i < amount / 8; i++) {
        char *memory = mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        touch(memory, 1);
        munmap(memory, 8 * MIB);
    }
    WAY("touch") { char *memory = malloc(amount * MIB); touch(memory, amount); free(memory); }
    WAY("reserve") if (!malloc(amount * MIB)) return 8;
    WAY("recurse") if (recurse(amount * 1024) < 0) return 8;
    WAY("null") *(volatile int *)amount = 1;
    WAY("assert") assert(amount);
    WAY("exit") return amount;
    WAY("print") for (long i = 0; i < amount; i++) fwrite(block, 1, MIB, stdout);
    WAY("stderr") for (long i = 0; i < amount; i++) fwrite(block, 1, MIB, stderr);
    WAY("threads") {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, spin_thread, NULL);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    }
    WAY("unwaited") signal(SIGCHLD, SIG_IGN);
    if (!strcmp(way, "children") || !strcmp(way, "unwaited")) {
        for (int i = 0; i < 4; i++) if (!fork()) { spin(CLOCK_PROCESS_CPUTIME_ID, amount); _exit(0); }
        while (wait(NULL) > 0) {}
    }
    WAY("hogs") {
        for (int i = 0; i < 4; i++) if (!fork()) { touch(malloc(amount * MIB), amount); sleep(3); _exit(0); }
        while (wait(NULL) > 0) {}
    }
    WAY("shared") for (long i = 0; i < amount / 8; i++) {
        char *memory = mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) return 8;
        touch(memory, 8);
        madvise(memory, 8 * MIB, MADV_DONTNEED);
    }
    WAY("files") for (long i = 0; i < amount; i++) {
        sprintf(way, "file%ld", i);
        FILE *file = fopen(way, "w");
        fwrite(block, 1, MIB, file);
        fclose(file);
    }
    WAY("crowd") {
        for (long i = 0; i < amount; i++) {
            pid_t child = fork();
            if (child < 0) return 8;
            if (!child) { sleep(5); _exit(0); }
        }
        while (wait(NULL) > 0) {}
    }
    puts("done");
}
