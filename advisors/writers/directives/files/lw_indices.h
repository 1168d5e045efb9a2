/* Tests of an array of indices, on which a loop's independence may rest. Each takes the bytes from `begin` to
 * `end` of the array, and the size of an element. A memo spares a second look at the same bytes, so give one
 * only for an array that no longer changes. */
#ifndef LW_INDICES_H
#define LW_INDICES_H

typedef struct {
    const char *begin, *end;
    int holds;
} lw_memo;

/* `size` is negative for a signed type. */
static inline long lw_index_at(const char *element, int size)
{
    switch (size) {
    case -1:
        return *(const signed char *)element;
    case 1:
        return *(const unsigned char *)element;
    case -2:
        return *(const short *)element;
    case 2:
        return *(const unsigned short *)element;
    case -4:
        return *(const int *)element;
    case 4:
        return *(const unsigned *)element;
    default:
        return *(const long *)element;
    }
}

static inline int lw_is_ascending(const char *begin, const char *end, int size)
{
    int step = size < 0 ? -size : size;
    for (const char *at = begin; end - at > step; at += step)
        if (lw_index_at(at, size) > lw_index_at(at + step, size))
            return 0;
    return 1;
}

/* It says no if the values are too far apart for a bit each. */
static inline int lw_has_no_repeats(const char *begin, const char *end, int size)
{
    int step = size < 0 ? -size : size;
    long least = lw_index_at(begin, size), most = least;
    for (const char *at = begin; at < end; at += step) {
        long value = lw_index_at(at, size);
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    unsigned long span = (unsigned long)most - (unsigned long)least;
    unsigned char *seen = span >> 33 ? 0 : __builtin_calloc(span / 8 + 1, 1);
    int holds = seen != 0;
    for (const char *at = begin; holds && at < end; at += step) {
        unsigned long bit = (unsigned long)lw_index_at(at, size) - (unsigned long)least;
        holds = !(seen[bit / 8] >> bit % 8 & 1);
        seen[bit / 8] |= (unsigned char)(1 << bit % 8);
    }
    __builtin_free(seen);
    return holds;
}

static inline int lw_test_indices(int (*test)(const char *, const char *, int), const void *array, long begin,
                                  long end, int size, lw_memo *memo)
{
    if (begin >= end)
        return 1;
    lw_memo asked = {(const char *)array + begin, (const char *)array + end, 0};
    if (memo && memo->begin == asked.begin && memo->end == asked.end)
        return memo->holds;
    asked.holds = test(asked.begin, asked.end, size);
    if (memo)
        *memo = asked;
    return asked.holds;
}

#endif
