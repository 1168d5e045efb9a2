/* Deep copies: data that a kernel reaches through pointers which are themselves in memory, as the rows of a
 * `double **` are. A data clause copies such pointers as they stand, and on the device they lead nowhere.
 *
 * lw_attach packs the rows into one buffer, so that they cross in one transfer, and gives the device a copy
 * of the table that points into it. Both stay there until lw_release. Call lw_fetch before host code reads
 * what a kernel has written, and lw_release before it writes or frees any of it. Data that may share memory
 * belong to one group, and move together. With the directives ignored, nothing here changes any data. */
#ifndef LW_DEEP_COPY_H
#define LW_DEEP_COPY_H

extern __SIZE_TYPE__ malloc_usable_size(void *block);
extern void perror(const char *message);
extern void qsort(void *items, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
                  int (*compare)(const void *, const void *));

enum { LW_GROUPS = 1 };
enum { LW_LEVELS = 5, LW_REMEMBERED = 32 };
#define LW_BLOCK __LONG_MAX__ /* as an end: that of the block which malloc gave */

/* The bytes that are used behind each pointer of one level. In a table, the next level's pointers stand
 * among them at `offset` and then every `stride` bytes; with no stride there is one. */
typedef struct {
    long begin, end, offset, stride;
} lw_level;

/* One way from a variable to the data. */
typedef struct {
    long group;
    const void *root;
    long depth; /* the tables on the way */
    lw_level levels[LW_LEVELS];
    lw_level section; /* the bytes of the root that the kernel's clause names, if not the first level's */
    long is_written;
} lw_path;

typedef struct {
    char **slot; /* where the pointer stands; null for a root */
    char *pointer, *begin, *end;
    int is_written, side;
    char *on_device; /* the pointer's value there */
} lw_row;

/* Rows that overlap. With a root among them they are mapped where they are, and otherwise in the pack. */
typedef struct {
    char *begin, *end;
    int has_root, is_written;
    long place; /* in the pack */
} lw_span;

typedef struct {
    lw_path paths[LW_REMEMBERED], apart[LW_REMEMBERED][2];
    int path_count, apart_count, is_newer_on_device;
    lw_row *rows;
    lw_span *spans;
    char *pack; /* null while the device holds nothing */
    long row_count, span_count, pack_size;
} lw_group;

__attribute__((weak)) lw_group lw_groups[LW_GROUPS]; /* one for all the files */

/* ---- The directives ---- */

/* Returns the address on the device. */
static inline char *lw_enter(char *bytes, long size)
{
    char *on_device = bytes;
#pragma acc enter data create(bytes [0:size])
#pragma omp target enter data map(alloc : bytes [0:size])
#pragma acc host_data use_device(bytes)
#pragma omp target data use_device_ptr(bytes)
    on_device = bytes;
    (void)size;
    return on_device;
}

static inline void lw_update(char *bytes, long size, int to_device)
{
#pragma acc update device(bytes [0:size]) if (to_device)
#pragma omp target update to(bytes [0:size]) if (to_device)
#pragma acc update self(bytes [0:size]) if (!to_device)
#pragma omp target update from(bytes [0:size]) if (!to_device)
    (void)bytes, (void)size, (void)to_device;
}

static inline void lw_exit(char *bytes, long size)
{
#pragma acc exit data delete (bytes [0:size])
#pragma omp target exit data map(release : bytes [0:size])
    (void)bytes, (void)size;
}

/* ---- Finding the rows ---- */

static inline void *lw_resize(void *block, long size)
{
    block = __builtin_realloc(block, (__SIZE_TYPE__)size + 1);
    if (!block) {
        perror("no memory for a deep copy");
        __builtin_abort();
    }
    return block;
}

static inline void lw_add_row(lw_row **rows, long *count, lw_row row)
{
    if (!(*count & (*count - 1)))
        *rows = lw_resize(*rows, (2 * *count + 1) * (long)sizeof row);
    (*rows)[(*count)++] = row;
}

/* Adds what lies behind one pointer. With a `side` it leaves out the tables. */
static inline void lw_find_rows(const lw_path *path, long depth, char **slot, int side, lw_row **rows,
                                long *count)
{
    char *pointer = slot ? *slot : (char *)path->root;
    const lw_level *level = &path->levels[depth];
    lw_level used = !slot && path->section.end > path->section.begin ? path->section : *level;
    if (pointer && used.end == LW_BLOCK)
        used.end = (long)malloc_usable_size(pointer);
    if (!pointer || used.begin >= used.end)
        return;
    int is_last = depth == path->depth;
    if (is_last || !side)
        lw_add_row(rows, count,
                   (lw_row){slot, pointer, pointer + used.begin, pointer + used.end,
                            is_last && path->is_written, side, 0});
    long at = level->offset, stride = level->stride;
    if (stride)
        at = level->begin + ((at - level->begin) % stride + stride) % stride;
    for (; !is_last && at >= level->begin && at + (long)sizeof pointer <= level->end; at += stride) {
        lw_find_rows(path, depth + 1, (char **)(pointer + at), side, rows, count);
        if (!stride)
            break;
    }
}

static inline int lw_by_pointer(const void *a, const void *b)
{
    const lw_row *first = a, *second = b;
    return (first->pointer > second->pointer) - (first->pointer < second->pointer);
}

static inline int lw_by_begin(const void *a, const void *b)
{
    const lw_row *first = a, *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

static inline void lw_sort(lw_row *rows, long count, int (*compare)(const void *, const void *))
{
    if (count)
        qsort(rows, (__SIZE_TYPE__)count, sizeof *rows, compare);
}

/* A pointer has one value on the device, so all that is used behind it must lie together there. */
static inline void lw_widen_rows(lw_row *rows, long count)
{
    lw_sort(rows, count, lw_by_pointer);
    for (long first = 0, next; first < count; first = next) {
        char *begin = rows[first].begin, *end = rows[first].end;
        for (next = first; next < count && rows[next].pointer == rows[first].pointer; next++) {
            begin = rows[next].begin < begin ? rows[next].begin : begin;
            end = rows[next].end > end ? rows[next].end : end;
        }
        for (long k = first; k < next; k++) {
            rows[k].begin = begin;
            rows[k].end = end;
        }
    }
}

static inline void lw_find_spans(lw_group *group)
{
    lw_widen_rows(group->rows, group->row_count);
    lw_sort(group->rows, group->row_count, lw_by_begin);
    group->spans = lw_resize(group->spans, group->row_count * (long)sizeof(lw_span));
    group->span_count = 0;
    for (long k = 0; k < group->row_count; k++) {
        const lw_row *row = &group->rows[k];
        if (!k || row->begin >= group->spans[group->span_count - 1].end)
            group->spans[group->span_count++] = (lw_span){row->begin, row->end, 0, 0, 0};
        lw_span *span = &group->spans[group->span_count - 1];
        span->end = row->end > span->end ? row->end : span->end;
        span->has_root |= !row->slot;
        span->is_written |= row->is_written;
    }
    group->pack_size = 1;
    for (lw_span *span = group->spans; span < group->spans + group->span_count; span++) {
        /* It keeps its alignment. */
        span->place = (group->pack_size + 15) / 16 * 16 + (long)((__UINTPTR_TYPE__)span->begin % 16);
        if (!span->has_root)
            group->pack_size = span->place + (span->end - span->begin);
    }
}

/* ---- Moving them ---- */

static inline void lw_set_slots(const lw_group *group, int for_device)
{
    for (const lw_row *row = group->rows; row < group->rows + group->row_count; row++)
        if (row->slot)
            __builtin_memcpy(row->slot, for_device ? &row->on_device : &row->pointer, sizeof(char *));
}

/* The host's tables hold the device's pointers for as long as it takes to copy them. */
static inline void lw_send(lw_group *group)
{
    group->row_count = 0;
    for (int k = 0; k < group->path_count; k++)
        lw_find_rows(&group->paths[k], 0, 0, 0, &group->rows, &group->row_count);
    lw_find_spans(group);
    char *pack = lw_resize(0, group->pack_size), *pack_there = lw_enter(pack, group->pack_size);
    if (pack_there == pack) { /* the kernels use the host's own memory */
        lw_exit(pack, group->pack_size);
        __builtin_free(pack);
        return;
    }
    group->pack = pack;
    lw_row *row = group->rows;
    for (const lw_span *span = group->spans; span < group->spans + group->span_count; span++) {
        char *there =
            span->has_root ? lw_enter(span->begin, span->end - span->begin) : pack_there + span->place;
        for (; row < group->rows + group->row_count && row->begin < span->end; row++)
            row->on_device = there + (row->pointer - span->begin);
    }
    lw_set_slots(group, 1);
    for (const lw_span *span = group->spans; span < group->spans + group->span_count; span++)
        if (span->has_root)
            lw_update(span->begin, span->end - span->begin, 1);
        else
            __builtin_memcpy(pack + span->place, span->begin, (__SIZE_TYPE__)(span->end - span->begin));
    lw_set_slots(group, 0);
    lw_update(pack, group->pack_size, 1);
}

/* Brings back what kernels have written. */
static inline void lw_fetch(long number)
{
    lw_group *group = &lw_groups[number];
    if (!group->pack || !group->is_newer_on_device)
        return;
    lw_update(group->pack, group->pack_size, 0);
    for (const lw_span *span = group->spans; span < group->spans + group->span_count; span++)
        if (span->is_written && span->has_root)
            lw_update(span->begin, span->end - span->begin, 0);
        else if (span->is_written)
            __builtin_memcpy(span->begin, group->pack + span->place,
                             (__SIZE_TYPE__)(span->end - span->begin));
    lw_set_slots(group, 0);
    group->is_newer_on_device = 0;
}

static inline void lw_take_back(long number)
{
    lw_group *group = &lw_groups[number];
    if (!group->pack)
        return;
    lw_fetch(number);
    for (const lw_span *span = group->spans; span < group->spans + group->span_count; span++)
        if (span->has_root)
            lw_exit(span->begin, span->end - span->begin);
    lw_exit(group->pack, group->pack_size);
    __builtin_free(group->pack);
    group->pack = 0;
}

/* Fetches, and frees the device's copies. */
static inline void lw_release(long number)
{
    lw_take_back(number);
    lw_groups[number].path_count = lw_groups[number].apart_count = 0;
}

static inline int lw_level_covers(const lw_level *wide, const lw_level *narrow)
{
    return wide->begin <= narrow->begin && narrow->end <= wide->end && wide->offset == narrow->offset &&
           wide->stride == narrow->stride;
}

static inline int lw_path_covers(const lw_path *wide, const lw_path *narrow)
{
    int covers = wide->root == narrow->root && wide->depth == narrow->depth &&
                 lw_level_covers(&wide->section, &narrow->section);
    for (long k = 0; k <= narrow->depth; k++)
        covers = covers && lw_level_covers(&wide->levels[k], &narrow->levels[k]);
    return covers;
}

static inline int lw_is_held(const lw_path *path)
{
    const lw_group *group = &lw_groups[path->group];
    for (const lw_path *held = group->paths; held < group->paths + group->path_count; held++)
        if (lw_path_covers(held, path) && held->is_written >= path->is_written)
            return 1;
    return 0;
}

/* Makes ready for a loop that uses the paths: on the device, or else on the host. */
static inline void lw_attach(const lw_path *paths, int count, int on_device)
{
    int has_grown[LW_GROUPS] = {0};
    for (const lw_path *path = paths; path < paths + count; path++)
        if (!on_device || (lw_groups[path->group].path_count + count > LW_REMEMBERED && !lw_is_held(path)))
            lw_release(path->group);
    for (const lw_path *path = paths; path < paths + count && on_device; path++)
        if (!lw_is_held(path)) {
            lw_take_back(path->group);
            lw_groups[path->group].paths[lw_groups[path->group].path_count++] = *path;
            has_grown[path->group] = 1;
        }
    for (int k = 0; k < LW_GROUPS; k++)
        if (has_grown[k])
            lw_send(&lw_groups[k]);
    for (const lw_path *path = paths; path < paths + count && on_device; path++)
        lw_groups[path->group].is_newer_on_device |= path->is_written != 0;
}

/* Whether no row of one path shares a byte with a row of the other; of one path, with another of its own. */
static inline int lw_rows_are_apart(const lw_path *a, const lw_path *b)
{
    lw_group *group = &lw_groups[a->group];
    for (int k = 0; k < group->apart_count; k++)
        if (lw_path_covers(&group->apart[k][0], a) && lw_path_covers(&group->apart[k][1], b) &&
            (a == b) == (group->apart[k][1].group < 0))
            return 1;
    lw_row *rows = 0;
    long count = 0;
    lw_find_rows(a, 0, 0, 1, &rows, &count);
    if (a != b)
        lw_find_rows(b, 0, 0, 2, &rows, &count);
    lw_sort(rows, count, lw_by_begin);
    char *reached[3] = {0}; /* by each side's rows so far */
    int are_apart = 1;
    for (long k = 0; k < count; k++) {
        are_apart &= rows[k].begin >= reached[a == b ? 1 : 3 - rows[k].side];
        reached[rows[k].side] = rows[k].end > reached[rows[k].side] ? rows[k].end : reached[rows[k].side];
    }
    __builtin_free(rows);
    if (are_apart && group->apart_count < LW_REMEMBERED) {
        lw_path *known = group->apart[group->apart_count++];
        known[0] = *a;
        known[1] = *b;
        known[1].group = a == b ? -1 : b->group; /* which of the two questions it answers */
    }
    return are_apart;
}

#endif
