/* Lets a test watch and spoil a server's syncs of the horizon, and hide libpq, through files in SNOWID_DISK.
 * disk.rs says what each file does. The server's own syncs are off. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static FILE *control(const char *name, const char *mode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("SNOWID_DISK"), name);
    return fopen(path, mode);
}

/* The number in a control file, or 0 if there is none. */
static int number_in(const char *name)
{
    int number = 0;
    FILE *file = control(name, "r");
    if (file) {
        if (fscanf(file, "%d", &number) != 1)
            number = 0;
        fclose(file);
    }
    return number;
}

static int begin(const char *failure)
{
    FILE *count = control("syncs", "a");
    fputc('.', count);
    fclose(count);
    while (number_in("hang"))
        usleep(2000);
    errno = number_in(failure);
    return errno ? -1 : 0;
}

int fsync(int fd)
{
    return begin("fail-directory") ? -1 : (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fd)
{
    char path[64], bytes[16384];
    if (begin("fail"))
        return -1;
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    FILE *from = fopen(path, "r"), *to = control("synced.new", "w");
    fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, from), to);
    fclose(from);
    fclose(to);
    /* A server that is killed in between must leave the last copy whole. */
    int disk = open(getenv("SNOWID_DISK"), O_DIRECTORY);
    int result = renameat(disk, "synced.new", disk, "synced");
    close(disk);
    return result;
}

void *dlopen(const char *name, int flags)
{
    void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    int is_hidden = name && strcmp(name, "libpq.so.5") == 0 && number_in("hide-libpq");
    return next(is_hidden ? "/nonexistent/libpq.so.5" : name, flags);
}
