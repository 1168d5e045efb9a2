/* Preloaded into each program that the checker runs: libc's file calls see the scratch root laid over the
 * real file system. A path leads to the root's copy if there is one, and otherwise to the real file, which is
 * first copied into the root if it is to be changed. See scratch.h.
 *
 * This keeps an ordinary program from overwriting results. It does not confine one that makes its own system
 * calls, though by a relative path even that reaches only the scratch copy. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(function) (__extension__(__typeof__(&function)) dlsym(RTLD_NEXT, #function))

typedef enum { READS, CHANGES, REPLACES } intent;

/* Each points into `buffer`. */
typedef struct {
    char *copy, *real;
    char buffer[3 * PATH_MAX];
} place;

static char base[PATH_MAX], root[PATH_MAX + sizeof "/root"];

__attribute__((constructor)) static void find_scratch(void)
{
    const char *given = getenv("LW_SCRATCH");
    if (given) {
        snprintf(base, sizeof base, "%s", given);
        snprintf(root, sizeof root, "%s/root", base);
    }
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static unsigned mode_of(const char *path)
{
    struct statx status;
    return syscall(SYS_statx, AT_FDCWD, path, 0, STATX_TYPE | STATX_MODE, &status) == 0 ? status.stx_mode : 0;
}

/* Takes out repeated slashes, . and .. in place. */
static void tidy(char *path)
{
    char *end = path;
    for (const char *part = path; *part;) {
        part += strspn(part, "/");
        size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (end > path && *--end != '/')
                ;
        } else if (length > 1 || (length == 1 && part[0] != '.')) {
            *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length;
    }
    if (end == path)
        *end++ = '/';
    *end = '\0';
}

static bool start_of(int folder, char *start)
{
    if (folder == AT_FDCWD)
        return getcwd(start, PATH_MAX) != NULL;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    ssize_t length = readlink(link, start, PATH_MAX - 1);
    start[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

/* The driver keeps the kernels that it has compiled as X/Y/HASH, beside an index. The folder that
 * CUDA_CACHE_PATH names may hold the user's files too. */
static bool is_in_named_cache(const char *path)
{
    static const char digits[] = "0123456789abcdef";
    const char *cache = getenv("CUDA_CACHE_PATH");
    size_t length = cache ? strlen(cache) : 0;
    while (length && cache[length - 1] == '/')
        length--;
    if (!length || strncmp(path, cache, length) != 0)
        return false;
    const char *rest = path + length;
    if (strcmp(rest, "/index") == 0)
        return true;
    for (int level = 0; level < 3 && *rest == '/'; level++) {
        size_t count = strspn(rest + 1, digits);
        if (level < 2 && count != 1)
            return false;
        rest += 1 + count;
    }
    return !*rest;
}

/* Where the drivers of NVIDIA, Mesa and AMD keep the kernels and shaders that they have compiled. */
static bool is_in_drivers_cache(const char *path)
{
    static const char *const signs[] = {"/.nv/", "/GLCache", "/mesa_shader_cache", "/radv_builtin_shaders",
                                        "/AMD/VkCache"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(path, signs[i]))
            return true;
    return is_in_named_cache(path);
}

/* Devices, the checker's own files and the drivers' caches. */
static bool is_exempt(const char *path)
{
    bool is_device = is_within(path, "/dev") && !is_within(path, "/dev/shm");
    return is_device || is_within(path, "/proc") || is_within(path, "/sys") || is_within(path, base) ||
           is_in_drivers_cache(path);
}

/* False if the path is to be used as it is. */
static bool locate(place *found, int folder, const char *path)
{
    char start[PATH_MAX] = "";
    if (!*base || !path || !*path || strlen(path) >= PATH_MAX || (*path != '/' && !start_of(folder, start)))
        return false;
    size_t skip = strlen(root);
    const char *real_start = is_within(start, root) ? start + skip : start;
    snprintf(found->buffer, sizeof found->buffer, "%s%s/%s", root, real_start,
             is_within(path, root) ? path + skip : path);
    found->copy = found->buffer;
    found->real = found->buffer + skip;
    tidy(found->real);
    return !is_exempt(found->real);
}

/* Makes in the root those of the path's folders that really exist. */
static void mirror_folders(place *at)
{
    for (char *slash = strchr(at->real + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (S_ISDIR(mode_of(at->real)))
            syscall(SYS_mkdirat, AT_FDCWD, at->copy, 0700);
        *slash = '/';
    }
}

static void copy_in(const place *at, unsigned mode)
{
    int from = (int)syscall(SYS_openat, AT_FDCWD, at->real, O_RDONLY);
    int to = (int)syscall(SYS_openat, AT_FDCWD, at->copy, O_WRONLY | O_CREAT | O_EXCL, mode & 0777);
    while (sendfile(to, from, NULL, 1 << 30) > 0)
        ;
    close(from);
    close(to);
}

static const char *choose(place *at, intent use)
{
    if (mode_of(at->copy))
        return at->copy;
    unsigned mode = mode_of(at->real);
    bool is_special = mode && !S_ISREG(mode) && !S_ISDIR(mode);
    if (use == READS || is_special)
        return mode ? at->real : at->copy;
    mirror_folders(at);
    if (S_ISDIR(mode))
        syscall(SYS_mkdirat, AT_FDCWD, at->copy, 0700);
    else if (mode && use == CHANGES)
        copy_in(at, mode);
    return at->copy;
}

static const char *resolve(place *at, int folder, const char *path, intent use)
{
    int saved = errno;
    const char *chosen = locate(at, folder, path) ? choose(at, use) : path;
    errno = saved;
    return chosen;
}

#define RESOLVE_AT(folder, path, use) resolve(&(place){0}, folder, path, use)
#define RESOLVE(path, use) RESOLVE_AT(AT_FDCWD, path, use)

/* ---- Opening ---- */

static intent intent_of_flags(int flags)
{
    if ((flags & (O_CREAT | O_TRUNC | O_EXCL)) == (O_CREAT | O_TRUNC))
        return REPLACES;
    return (flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC) ? CHANGES : READS;
}

static intent intent_of_mode(const char *mode)
{
    if (*mode == 'w' && !strchr(mode, 'x'))
        return REPLACES;
    return *mode != 'r' || strchr(mode, '+') ? CHANGES : READS;
}

static int open_at(int folder, const char *path, int flags, mode_t mode)
{
    return (int)syscall(SYS_openat, folder, RESOLVE_AT(folder, path, intent_of_flags(flags)),
                        flags | O_LARGEFILE, mode);
}

#define OPEN_WITH_MODE(folder)                                                                               \
    va_list arguments;                                                                                       \
    va_start(arguments, flags);                                                                              \
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;       \
    va_end(arguments);                                                                                       \
    return open_at(folder, path, flags, mode)

/* Each of these calls has a second name for large files, and open a third for _FORTIFY_SOURCE. */
#define OPENERS(suffix)                                                                                      \
    int open##suffix(const char *path, int flags, ...)                                                       \
    {                                                                                                        \
        OPEN_WITH_MODE(AT_FDCWD);                                                                            \
    }                                                                                                        \
    int openat##suffix(int folder, const char *path, int flags, ...)                                         \
    {                                                                                                        \
        OPEN_WITH_MODE(folder);                                                                              \
    }                                                                                                        \
    int __open##suffix##_2(const char *path, int flags);                                                     \
    int __open##suffix##_2(const char *path, int flags)                                                      \
    {                                                                                                        \
        return open_at(AT_FDCWD, path, flags, 0);                                                            \
    }                                                                                                        \
    int creat##suffix(const char *path, mode_t mode)                                                         \
    {                                                                                                        \
        return open_at(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);                                  \
    }                                                                                                        \
    FILE *fopen##suffix(const char *path, const char *mode)                                                  \
    {                                                                                                        \
        return NEXT(fopen##suffix)(RESOLVE(path, intent_of_mode(mode)), mode);                               \
    }                                                                                                        \
    FILE *freopen##suffix(const char *path, const char *mode, FILE *stream)                                  \
    {                                                                                                        \
        return NEXT(freopen##suffix)(RESOLVE(path, intent_of_mode(mode)), mode, stream);                     \
    }                                                                                                        \
    int truncate##suffix(const char *path, off##suffix##_t length)                                           \
    {                                                                                                        \
        return NEXT(truncate##suffix)(RESOLVE(path, CHANGES), length);                                       \
    }                                                                                                        \
    int stat##suffix(const char *path, struct stat##suffix *status)                                          \
    {                                                                                                        \
        return fstatat##suffix(AT_FDCWD, RESOLVE(path, READS), status, 0);                                   \
    }                                                                                                        \
    int lstat##suffix(const char *path, struct stat##suffix *status)                                         \
    {                                                                                                        \
        return fstatat##suffix(AT_FDCWD, RESOLVE(path, READS), status, AT_SYMLINK_NOFOLLOW);                 \
    }

OPENERS()
OPENERS(64)

int access(const char *path, int mode)
{
    return NEXT(access)(RESOLVE(path, READS), mode);
}

/* ---- Folders and names ---- */

/* The root's copy of a folder may lack files, so the real one is listed if there is one. */
DIR *opendir(const char *path)
{
    place at;
    if (locate(&at, AT_FDCWD, path))
        path = mode_of(at.real) ? at.real : at.copy;
    return NEXT(opendir)(path);
}

int chdir(const char *path)
{
    return NEXT(chdir)(RESOLVE(path, REPLACES));
}

int mkdir(const char *path, mode_t mode)
{
    return NEXT(mkdir)(RESOLVE(path, REPLACES), mode);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return (int)syscall(SYS_renameat2, from_folder, RESOLVE_AT(from_folder, from, CHANGES), to_folder,
                        RESOLVE_AT(to_folder, to, REPLACES), flags);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return renameat2(from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

/* Removing what only the real file system has succeeds, and does nothing. */
int unlinkat(int folder, const char *path, int flags)
{
    place at;
    if (!locate(&at, folder, path))
        return (int)syscall(SYS_unlinkat, folder, path, flags);
    if (!mode_of(at.copy) && mode_of(at.real))
        return 0;
    return (int)syscall(SYS_unlinkat, AT_FDCWD, at.copy, flags);
}

int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

int remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno == EISDIR ? rmdir(path) : -1;
}
