/* `without FEATURES COMMAND...` runs a command on a system that lacks some features, given with commas:
     landlock    the kernel has none
     namespaces  they are refused, as under Docker's default profile
     clone3      it is refused with EPERM, as under older Docker profiles
     subreaper   PR_SET_CHILD_SUBREAPER is unknown, as in older gVisor
     setattr     mount_setattr is unknown, as before Linux 5.12
     setsid      it is refused
     setpgid     it is refused
     listener    the seccomp listener is taken
     tracing     root lacks CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH, as in Docker */
#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static long load(struct sock_filter *code, int length, int flags) {
    struct sock_fprog program = {length, code};
    long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    if (result < 0) _exit(99);
    return result;
}

/* Fails the call if its first argument passes `test` against `value`. */
static void refuse_if(int call, int test, unsigned value, int error) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 16),
        BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    load(code, sizeof code / sizeof *code, 0);
}

static void refuse(int call, int error) { refuse_if(call, BPF_JGE, 0, error); }

int main(int count, char **words) {
    if (count < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) return 99;
#define LACKS(feature) if (strstr(words[1], feature))
    LACKS("landlock") refuse(444, ENOSYS);
    LACKS("namespaces") {
        refuse(SYS_unshare, EPERM);
        refuse(SYS_clone3, ENOSYS);
        refuse_if(SYS_clone, BPF_JSET, CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID, EPERM);
    }
    LACKS("clone3") refuse(SYS_clone3, EPERM);
    LACKS("subreaper") refuse_if(SYS_prctl, BPF_JEQ, PR_SET_CHILD_SUBREAPER, EINVAL);
    LACKS("setattr") refuse(442, ENOSYS);
    LACKS("setsid") refuse(SYS_setsid, EPERM);
    LACKS("setpgid") refuse(SYS_setpgid, EPERM);
    LACKS("listener") {
        /* The listener stays open in the command, but its filter hands it no call. */
        struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
        if (dup(load(&allow, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER)) < 0) return 99;
    }
    LACKS("tracing") {
        prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE, 0, 0, 0);
        prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH, 0, 0, 0);
    }
    execv(words[2], words + 2);
    return 99;
}
