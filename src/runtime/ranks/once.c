/* Input, output and clocks. Only the first rank really uses them, and tells the others what it got, so that
 * all go the same way. renamed.txt sends the program's own calls here. */
#include "world.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static bool is_first(void)
{
    return lw_world.rank == 0;
}

/* The first rank's result and errno, and with them `size` bytes of `more`, which may be null. */
static long shared(long result, void *more, size_t size)
{
    long outcome[] = {result, errno};
    lw_broadcast(outcome, sizeof outcome, 0);
    lw_broadcast(more, more ? size : 0, 0);
    errno = (int)outcome[1];
    return outcome[0];
}

#define ONCE(type, name, parameters, arguments, more)                                                        \
    type lw_once_##name parameters;                                                                          \
    type lw_once_##name parameters                                                                           \
    {                                                                                                        \
        return (type)shared(is_first() ? (long)name arguments : 0, more, sizeof *(more));                    \
    }
#define NOTHING (char *)NULL

/* clang-format off */
ONCE(clock_t, clock, (void), (), NOTHING)
ONCE(time_t, time, (time_t *now), (now), now)
ONCE(clock_t, times, (struct tms *spent), (spent), spent)
ONCE(int, gettimeofday, (struct timeval *now, void *zone), (now, zone), now)
ONCE(int, clock_gettime, (clockid_t which, struct timespec *now), (which, now), now)
ONCE(int, timespec_get, (struct timespec *now, int base), (now, base), now)
ONCE(int, getrusage, (int who, struct rusage *usage), (who, usage), usage)
ONCE(pid_t, getpid, (void), (), NOTHING)
ONCE(long, sysconf, (int name), (name), NOTHING)
ONCE(int, isatty, (int file), (file), NOTHING)
ONCE(int, access, (const char *path, int mode), (path, mode), NOTHING)
ONCE(int, stat, (const char *path, struct stat *found), (path, found), found)
ONCE(int, mkdir, (const char *path, mode_t mode), (path, mode), NOTHING)
ONCE(int, rmdir, (const char *path), (path), NOTHING)
ONCE(int, remove, (const char *path), (path), NOTHING)
ONCE(int, unlink, (const char *path), (path), NOTHING)
ONCE(int, rename, (const char *from, const char *to), (from, to), NOTHING)
ONCE(int, system, (const char *command), (command), NOTHING)
/* clang-format on */

/* ---- Streams. Each has the same buffer on every rank, and so asks for the same bytes at the same times. Its
 * cookie is the real stream, which only the first rank has. ---- */

static ssize_t read_stream(void *real, char *bytes, size_t size)
{
    ssize_t count = shared(real ? read(fileno(real), bytes, size) : 0, NULL, 0);
    lw_broadcast(bytes, (size_t)LW_MAX(count, 0), 0);
    return count;
}

/* To tell the others of every write would be slow, so one that fails ends the job. */
static ssize_t write_stream(void *real, const char *bytes, size_t size)
{
    for (size_t done = 0; real && done < size;) {
        ssize_t count = write(fileno(real), bytes + done, size - done);
        if (count < 0) {
            dprintf(STDERR_FILENO, "lw: a file of the program's cannot be written: %s\n", strerror(errno));
            _exit(LW_EXIT_STATUS);
        }
        done += (size_t)count;
    }
    return (ssize_t)size;
}

static int seek_stream(void *real, off64_t *offset, int whence)
{
    *offset = shared(real ? lseek(fileno(real), *offset, whence) : 0, NULL, 0);
    return *offset < 0 ? -1 : 0;
}

static int close_stream(void *real)
{
    return (int)shared(real ? fclose(real) : 0, NULL, 0);
}

static FILE *stand_in_for(FILE *real, const char *mode)
{
    FILE *stream = fopencookie(real, mode,
                               (cookie_io_functions_t){read_stream, write_stream, seek_stream, close_stream});
    if (!stream)
        lw_fatal("rank %d has no memory for a stream", lw_world.rank);
    return stream;
}

FILE *lw_once_fopen(const char *path, const char *mode);
FILE *lw_once_fopen(const char *path, const char *mode)
{
    FILE *real = is_first() ? fopen(path, mode) : NULL;
    if (lw_world.size == 1)
        return real;
    return shared(real != NULL, NULL, 0) ? stand_in_for(real, mode) : NULL;
}

/* The descriptor of standard error stays open on every rank, for MPI's messages and for lw_fatal. */
void lw_share_streams(void)
{
    stdin = stand_in_for(is_first() ? stdin : NULL, "r");
    if (is_first())
        return;
    stdout = fopen("/dev/null", "w");
    stderr = fopen("/dev/null", "w");
}
