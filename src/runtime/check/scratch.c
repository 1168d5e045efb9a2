#include "scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_ENTRIES = 1000, MOST_FILE_BYTES = 1 << 20, MOST_BYTES = 16 << 20, OPEN_FOLDERS = 32 };

/* Far more than any file system's granularity, or its clock's lag behind ours. */
enum { CLOCK_MARGIN = 60 };

static const char *removed_at_exit;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void lw_remove_folder(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    lw_remove_folder(removed_at_exit);
}

static _Noreturn void cannot_write(const char *path)
{
    lw_give_up("cannot write %s: %m. Set TMPDIR to a folder with room that you may write to.",
               lw_shown(path));
}

lw_scratch *lw_open_scratch(const char *working_folder)
{
    lw_scratch *scratch = lw_zeroed(sizeof *scratch);
    scratch->working_folder = realpath(working_folder, lw_zeroed(PATH_MAX));
    if (!scratch->working_folder)
        lw_give_up("cannot use %s as the working folder: %m", lw_shown(working_folder));
    /* LD_PRELOAD has no way to quote a space or a colon. */
    const char *temporary = getenv("TMPDIR");
    char *pattern = lw_text("%s/loopwright-XXXXXX",
                            temporary && *temporary && !strpbrk(temporary, " :") ? temporary : "/tmp");
    if (!mkdtemp(pattern) || !(scratch->base = realpath(pattern, lw_zeroed(PATH_MAX))))
        cannot_write(pattern);
    removed_at_exit = scratch->base;
    atexit(remove_scratch);
    scratch->root = lw_text("%s/root", scratch->base);
    scratch->copy = lw_text("%s%s", scratch->root, scratch->working_folder);
    return scratch;
}

void lw_copy_to(int source, const char *path)
{
    FILE *copy = fopen(path, "wb");
    if (!copy)
        cannot_write(path);
    char chunk[1 << 16];
    for (ssize_t size; (size = read(source, chunk, sizeof chunk));)
        if (size < 0 || fwrite(chunk, 1, (size_t)size, copy) != (size_t)size)
            cannot_write(path);
    if (fclose(copy) != 0)
        cannot_write(path);
}

static void make_folders(const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (mkdir(lw_text("%.*s", (int)(end - path), path), 0700) != 0 && errno != EEXIST)
            cannot_write(path);
    }
}

static void copy_file(const lw_scratch *scratch, const char *path, const struct stat *status)
{
    int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return;
    const char *copy = lw_text("%s%s", scratch->root, path);
    lw_copy_to(source, copy);
    close(source);
    time_t latest = scratch->filled_at - 1;
    struct timespec stamp = {.tv_sec = status->st_mtime < latest ? status->st_mtime : latest};
    if (chmod(copy, status->st_mode & 0777) != 0 ||
        utimensat(AT_FDCWD, copy, (struct timespec[]){stamp, stamp}, 0) != 0)
        cannot_write(copy);
}

void lw_fill_scratch(lw_scratch *scratch, const char *left_out)
{
    scratch->filled_at = time(NULL) - CLOCK_MARGIN;
    make_folders(scratch->copy);
    lw_words folders = {0};
    lw_append(&folders, scratch->working_folder);
    size_t entries = 0;
    off_t bytes = 0;
    for (size_t i = 0; i < folders.count; i++) {
        DIR *folder = opendir(folders.items[i]);
        for (struct dirent *entry; folder && entries < MOST_ENTRIES && (entry = readdir(folder));) {
            const char *path = lw_text("%s/%s", folders.items[i], entry->d_name);
            struct stat status;
            if (entry->d_name[0] == '.' || !strcmp(path, left_out) || !strcmp(path, scratch->base) ||
                lstat(path, &status) != 0)
                continue;
            entries++;
            if (S_ISDIR(status.st_mode)) {
                mkdir(lw_text("%s%s", scratch->root, path), 0700);
                lw_append(&folders, path);
            } else if (S_ISREG(status.st_mode) && status.st_size <= MOST_FILE_BYTES && bytes < MOST_BYTES) {
                copy_file(scratch, path, &status);
                bytes += status.st_size;
            }
        }
        if (folder)
            closedir(folder);
    }
}

/* nftw passes no data to its callback. */
static struct {
    lw_words paths;
    size_t prefix;
    time_t since;
} written;

static int note_if_written(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (kind == FTW_F && S_ISREG(status->st_mode) && status->st_mtime >= written.since)
        lw_append(&written.paths, lw_text("%s", path + written.prefix));
    else if (kind == FTW_F)
        unlink(path);
    return 0;
}

lw_words lw_collect_scratch(const lw_scratch *scratch, const char *destination)
{
    if (rename(scratch->root, destination) != 0)
        cannot_write(destination);
    written.paths = (lw_words){0};
    written.prefix = strlen(destination);
    written.since = scratch->filled_at;
    if (nftw(destination, note_if_written, OPEN_FOLDERS, FTW_PHYS) != 0)
        lw_give_up("cannot list the files that the program wrote: %m");
    lw_sort(&written.paths);
    return written.paths;
}

size_t lw_scratch_room(const lw_scratch *scratch)
{
    struct statvfs disk;
    return statvfs(scratch->base, &disk) == 0 ? (size_t)disk.f_bavail * disk.f_frsize : 0;
}

void lw_copy_out(const char *path, const char *destination)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && destination)
        lw_copy_to(file, destination);
    if (file >= 0)
        close(file);
}
