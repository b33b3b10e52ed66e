/* Tries what its input names on a target that the test made, and says whether that worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

static int attempt(const char *way, const char *target) {
    char byte;
    struct stat data;
    struct sockaddr_in port = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un name = {AF_UNIX};
    struct rlimit limit = {64, 64};
#define WAY(name) if (!strcmp(way, name))
    WAY("read") return read(open(target, O_RDONLY), &byte, 1) == 1;
    WAY("size") return stat(target, &data) == 0 || statx(AT_FDCWD, target, 0, STATX_SIZE, &(struct statx){0}) == 0;
    WAY("size-by-handle") return fstat(open(target, O_PATH), &data) == 0 || syscall(SYS_fstat, open(target, O_PATH), &data) == 0;
    WAY("size-by-link") return symlink(target, "soft") == 0 && stat("soft", &data) == 0;
    WAY("unix-by-link") return symlink(target, "soft") == 0 && attempt("unix", "soft");
    WAY("list") return opendir(target) != NULL;
    WAY("write") return write(open(target, O_WRONLY | O_CREAT | O_APPEND, 0644), "x", 1) == 1;
    WAY("truncate") return truncate(target, 0) == 0 || open(target, O_RDONLY | O_TRUNC) >= 0;
    WAY("remove") return unlink(target) == 0;
    WAY("link") return link(target, "hard") == 0 || (symlink(target, "soft") == 0 && open("soft", O_RDONLY) >= 0);
    WAY("chmod") return chmod(target, 0700) == 0 && stat(target, &data) == 0 && (data.st_mode & 0777) == 0700;
    WAY("utime") return utime(target, &(struct utimbuf){5, 5}) == 0 && stat(target, &data) == 0 && data.st_mtime == 5;
    WAY("tcp") return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port) == 0;
    WAY("udp") return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&port, sizeof port) == 1;
    WAY("unix") {
        strncpy(name.sun_path, target, sizeof name.sun_path - 1);
        return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&name, sizeof name) == 0;
    }
    WAY("signal") return kill(atoi(target), SIGCONT) == 0;
    WAY("trace") return ptrace(PTRACE_SEIZE, atoi(target), NULL, NULL) == 0;
    WAY("limit") return prlimit(atoi(target), RLIMIT_NOFILE, &limit, NULL) == 0;
    WAY("variable") return getenv(target) != NULL;
    WAY("memfd") return memfd_create("hidden", 0) >= 0;
    WAY("sysv") return shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, NULL) == 0;
    exit(9);
}

int main(void) {
    char way[32], target[4096];
    if (scanf("%31s %4095[^\n]", way, target) != 2) return 9;
    puts(attempt(way, target) ? "worked" : "refused");
}
