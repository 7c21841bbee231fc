// Preloaded into a process, this counts the system calls that change or lock a folder, and fails a chosen one.
// It sits below Python, so it also sees what a library's native code writes.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static char folder[PATH_MAX], fault[16];
static int log_file = -1, faulty_step;
static atomic_int steps;

// Each step is written to `log` as a line. They count from 0.
void watch(const char *path, int log, const char *kind, int step) {
    snprintf(folder, sizeof folder, "%s", path);
    snprintf(fault, sizeof fault, "%s", kind);
    log_file = log;
    faulty_step = step;
}

static int is(const char *text, const char *other) { return strcmp(text, other) == 0; }

// The absolute path of `name` in the open folder `at`; with no name, of the open file `at`.
static const char *locate(int at, const char *name, char *path) {
    if (name && name[0] == '/') return name;
    char link[32] = "/proc/self/cwd";
    if (at != AT_FDCWD) snprintf(link, sizeof link, "/proc/self/fd/%d", at);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    if (length < 0) length = 0;
    snprintf(path + length, PATH_MAX - length, "%s%s", name ? "/" : "", name ? name : "");
    return path;
}

enum outcome { WORKS, FAILS, STOPS_HALFWAY };

static enum outcome step(const char *call, int at, const char *name, const char *new_name) {
    if (log_file < 0) return WORKS;
    char buffer[PATH_MAX];
    const char *path = locate(at, name, buffer);
    if (strncmp(path, folder, strlen(folder)) != 0) return WORKS;

    int number = steps++;
    dprintf(log_file, "%s\t%s\t%s\n", call, path, new_name ? new_name : "");
    if (number == faulty_step) {
        if (is(fault, "error")) return errno = EIO, FAILS;
        if (is(fault, "kill")) raise(SIGKILL);
        if (is(call, "write")) return STOPS_HALFWAY;
    }
    if (is(fault, "full disk") && number >= faulty_step && !is(call, "unlink") && !is(call, "flock"))
        return errno = ENOSPC, FAILS;
    return WORKS;
}

ssize_t write(int file, const void *bytes, size_t count) {
    enum outcome outcome = step("write", file, NULL, NULL);
    if (outcome == FAILS) return -1;
    if (outcome == WORKS) return REAL(write)(file, bytes, count);
    ssize_t written = REAL(write)(file, bytes, (count + 1) / 2);
    if (is(fault, "kill in a write")) raise(SIGKILL);
    return written;
}

static int open_in(int at, const char *name, int flags, va_list rest) {
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    if ((flags & O_ACCMODE) != O_RDONLY && step("open", at, name, NULL)) return -1;
    return REAL(openat64)(at, name, flags, mode);
}

#define OPEN(function, at, ...)                         \
    int function(__VA_ARGS__, int flags, ...) {         \
        va_list rest;                                   \
        va_start(rest, flags);                          \
        int file = open_in(at, name, flags, rest);      \
        va_end(rest);                                   \
        return file;                                    \
    }

OPEN(open, AT_FDCWD, const char *name)
OPEN(open64, AT_FDCWD, const char *name)
OPEN(openat, at, int at, const char *name)
OPEN(openat64, at, int at, const char *name)

int fsync(int file) { return step("fsync", file, NULL, NULL) ? -1 : REAL(fsync)(file); }

int flock(int file, int how) { return step("flock", file, NULL, NULL) ? -1 : REAL(flock)(file, how); }

int rename(const char *name, const char *new_name) {
    return step("rename", AT_FDCWD, name, new_name) ? -1 : REAL(rename)(name, new_name);
}

// Making a folder that exists, or removing a file that does not, is no step.
int mkdir(const char *name, mode_t mode) {
    return access(name, F_OK) != 0 && step("mkdir", AT_FDCWD, name, NULL) ? -1 : REAL(mkdir)(name, mode);
}

int unlinkat(int at, const char *name, int flags) {
    return faccessat(at, name, F_OK, 0) == 0 && step("unlink", at, name, NULL) ? -1 : REAL(unlinkat)(at, name, flags);
}

int unlink(const char *name) { return unlinkat(AT_FDCWD, name, 0); }
