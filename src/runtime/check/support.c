#include "support.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Blocks are chained so that a leak checker sees them as in use. */
typedef union block {
    union block *previous;
    max_align_t alignment;
} block;
static block *newest_block;

_Noreturn void lw_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("check: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(LW_STATUS_BAD_INPUT);
}

void lw_progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    fputs("...\n", stderr);
    va_end(arguments);
}

void *lw_zeroed(size_t size)
{
    block *made = calloc(1, sizeof(block) + size);
    if (!made)
        lw_give_up("out of memory");
    made->previous = newest_block;
    newest_block = made;
    return made + 1;
}

char *lw_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = lw_zeroed(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void lw_append(lw_words *words, const char *word)
{
    if (words->count + 2 > words->capacity) {
        words->capacity = 2 * words->capacity + 8;
        const char **items = lw_zeroed(words->capacity * sizeof *items);
        for (size_t i = 0; i < words->count; i++)
            items[i] = words->items[i];
        words->items = items;
    }
    words->items[words->count++] = word;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void lw_sort(lw_words *words)
{
    if (words->count)
        qsort((void *)words->items, words->count, sizeof *words->items, by_text);
}

const char *lw_plural(double count)
{
    return count == 1 ? "" : "s";
}

const char *lw_excerpt(lw_bytes bytes, size_t limit)
{
    size_t size = bytes.size < limit ? bytes.size : limit;
    char *text = lw_zeroed(size + sizeof "...");
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)bytes.start[i];
        bool is_c1 = c == 0xc2 && i + 1 < size && (unsigned char)bytes.start[i + 1] < 0xa0;
        text[i] = (c < ' ' && c != '\n' && c != '\t') || c == 0x7f || is_c1 ? '?' : (char)c;
    }
    if (size < bytes.size)
        memcpy(text + size, "...", sizeof "...");
    return text;
}

const char *lw_shown(const char *text)
{
    return lw_excerpt((lw_bytes){text, strlen(text)}, strlen(text));
}

lw_bytes lw_map_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return (lw_bytes){NULL, 0};
    size_t size = (size_t)status.st_size;
    const void *start = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    close(file);
    if (start == MAP_FAILED)
        lw_give_up("cannot read %s: %m", lw_shown(path));
    return (lw_bytes){start, size};
}

void lw_unmap_file(lw_bytes bytes)
{
    if (bytes.size)
        munmap((void *)bytes.start, bytes.size);
}

const char *lw_file_tail(const char *path, size_t limit)
{
    lw_bytes whole = lw_map_file(path), tail = whole;
    while (tail.size && tail.start[tail.size - 1] == '\n')
        tail.size--;
    if (tail.size > limit) {
        const char *from = tail.start + tail.size - limit, *newline = memchr(from, '\n', limit);
        tail =
            newline ? (lw_bytes){newline + 1, limit - (size_t)(newline + 1 - from)} : (lw_bytes){from, limit};
    }
    const char *text = lw_excerpt(tail, limit);
    lw_unmap_file(whole);
    return text;
}

lw_rows lw_read_rows(const char *path)
{
    lw_bytes bytes = lw_map_file(path);
    char *rest = lw_zeroed(bytes.size + 1);
    size_t lines = 1;
    for (size_t i = 0; i < bytes.size; i++)
        lines += (rest[i] = bytes.start[i]) == '\n';
    lw_unmap_file(bytes);
    lw_rows rows = {lw_zeroed(lines * sizeof(lw_row)), 0};
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (!*line)
            continue;
        for (size_t i = 0; i < LW_ROW_FIELDS; i++)
            rows.items[rows.count].fields[i] = line ? strsep(&line, "\t") : "";
        rows.count++;
    }
    return rows;
}

bool lw_row_is(const lw_row *row, const char *key)
{
    return strcmp(row->fields[0], key) == 0;
}

double lw_row_number(const lw_row *row, int field)
{
    return strtod(row->fields[field], NULL);
}

const lw_row *lw_find_row(lw_rows rows, const char *key)
{
    for (size_t i = 0; i < rows.count; i++)
        if (lw_row_is(&rows.items[i], key))
            return &rows.items[i];
    return NULL;
}

const char *lw_row_value(lw_rows rows, const char *key)
{
    const lw_row *row = lw_find_row(rows, key);
    return row ? row->fields[1] : "";
}
