/* Watches a twin run, and prints to stderr what passed between the iterations of each loop:
 * "loop LINE MOST_ITERATIONS KIND...". It shares no code with the analysis.
 *
 *   flow    an iteration read what an earlier one wrote
 *   anti    an iteration read a value from before the loop, and a later one overwrote it
 *   output  two iterations wrote one element of an array, and neither of the above happened to it
 *   update  flow or anti, where every access to the place was part of the same commutative operation
 *   order   an iteration printed, or left the loop because of its data
 *
 * A scalar variable may be private, so it has no output dependence. One whose values at the starts of the
 * iterations follow a polynomial of degree two, or alternate, has a closed form and no dependence at all. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLOW = 1, ANTI = 2, OUTPUT = 4, UPDATE = 8, ORDER = 16 };
enum { DEEPEST = 12, SLOTS = 1 << 17, MOST_LOOPS = 64, MOST_SCALARS = 64, MOST_STEPS = 20000 };
enum { ALL_LOOPS = DEEPEST, UNDEFINED = 77 };

/* The history of one byte, or one scalar, in one run of a loop. Iterations count from 1. */
struct history {
    const char *address;
    int slot, written_in, first_exposed_in, seen_in, kinds, update;
    bool is_scalar, is_no_polynomial, is_no_alternation;
    unsigned long values[3];
};

struct summary {
    int line, most_iterations, kinds;
};

static struct run {
    struct summary *summary;
    int iteration, count;
    int slots[SLOTS]; /* one more than an index into histories */
    struct history histories[SLOTS / 2];
} runs[DEEPEST];
static struct summary summaries[MOST_LOOPS];
static const void *scalars[MOST_SCALARS];
static int depth, scalar_count, steps;

/* The generator drops a program that runs too long or leaves its arrays. */
static void require(bool holds)
{
    if (!holds)
        _Exit(UNDEFINED);
}

static struct history *history_of(struct run *run, const char *address, int update)
{
    int slot = (int)((unsigned long)address % SLOTS);
    for (; run->slots[slot]; slot = (slot + 1) % SLOTS)
        if (run->histories[run->slots[slot] - 1].address == address)
            return &run->histories[run->slots[slot] - 1];
    require(run->count < SLOTS / 2);
    run->histories[run->count] = (struct history){.address = address, .slot = slot, .update = update};
    run->slots[slot] = ++run->count;
    return &run->histories[run->count - 1];
}

/* The first iteration's value is left out, so that `previous = i` has a closed form too. */
static void follow_value(struct history *h, int iteration, size_t size)
{
    if (h->seen_in == iteration)
        return;
    unsigned long value = 0;
    memcpy(&value, h->address, size);
    unsigned long third_difference = value - 3 * h->values[0] + 3 * h->values[1] - h->values[2];
    bool was_missed = h->seen_in != iteration - 1;
    h->is_no_polynomial |= was_missed || (iteration > 4 && third_difference << (64 - 8 * size));
    h->is_no_alternation |= was_missed || (iteration > 2 && value != h->values[1]);
    memmove(h->values + 1, h->values, 2 * sizeof value);
    h->values[0] = value;
    h->seen_in = iteration;
}

static void record(struct history *h, int iteration, bool reads, bool writes, int update)
{
    if (h->update != update)
        h->update = 0;
    if (reads && h->written_in && h->written_in != iteration)
        h->kinds |= FLOW;
    if (reads && !h->written_in && !h->first_exposed_in)
        h->first_exposed_in = iteration;
    if (!writes)
        return;
    if (h->first_exposed_in && h->first_exposed_in != iteration)
        h->kinds |= ANTI;
    if (h->written_in && h->written_in != iteration)
        h->kinds |= OUTPUT;
    h->written_in = iteration;
}

static void touch(const void *place, size_t size, bool reads, bool writes, int update)
{
    bool is_scalar = false;
    for (int i = 0; i < scalar_count; i++)
        is_scalar |= scalars[i] == place;
    for (struct run *run = runs; run < runs + depth; run++)
        for (size_t i = 0; run->iteration && i < (is_scalar ? 1 : size); i++) {
            struct history *h = history_of(run, (const char *)place + i, update);
            h->is_scalar = is_scalar;
            if (is_scalar)
                follow_value(h, run->iteration, size);
            record(h, run->iteration, reads, writes, update);
        }
}

static void fresh(const void *place, size_t size)
{
    for (struct run *run = runs; run < runs + depth; run++)
        for (size_t i = 0; i < size; i++) {
            struct history *h = history_of(run, (const char *)place + i, 0);
            h->written_in = h->first_exposed_in = 0;
        }
}

static void scalar(const void *place)
{
    require(scalar_count < MOST_SCALARS);
    scalars[scalar_count++] = place;
}

static int kinds_of(const struct history *h)
{
    int carried = h->kinds & (FLOW | ANTI);
    if (h->is_scalar && (!carried || !h->is_no_polynomial || !h->is_no_alternation))
        return 0;
    return carried && h->update ? UPDATE : carried ? carried : h->kinds;
}

static int enter(int line)
{
    struct summary *summary = summaries;
    while (summary->line && summary->line != line)
        require(++summary < summaries + MOST_LOOPS - 1);
    summary->line = line;
    require(depth < DEEPEST);
    runs[depth].summary = summary;
    runs[depth].iteration = runs[depth].count = 0;
    return depth++;
}

static void leave(const int *level)
{
    struct run *run = &runs[depth = *level];
    for (int i = 0; i < run->count; i++) {
        run->summary->kinds |= kinds_of(&run->histories[i]);
        run->slots[run->histories[i].slot] = 0;
    }
    if (run->iteration > run->summary->most_iterations)
        run->summary->most_iterations = run->iteration;
}

static void next(void)
{
    require(++steps < MOST_STEPS);
    runs[depth - 1].iteration++;
}

/* Marks the innermost `count` loops. */
static void ordered(int count)
{
    for (int level = depth - 1; level >= 0 && level >= depth - count; level--)
        runs[level].summary->kinds |= ORDER;
}

static long checked(long low, long high, long index)
{
    require(low <= index && index <= high);
    return index;
}

__attribute__((destructor)) static void report(void)
{
    static const char *const names[] = {"flow", "anti", "output", "update", "order"};
    for (const struct summary *summary = summaries; summary->line; summary++) {
        fprintf(stderr, "loop %d %d", summary->line, summary->most_iterations);
        for (int bit = 0; bit < 5; bit++)
            if (summary->kinds >> bit & 1)
                fprintf(stderr, " %s", names[bit]);
        fputc('\n', stderr);
    }
}

#define TOUCHED(place, reads, writes, update)                                                                \
    (*({                                                                                                     \
        __auto_type address = &(place);                                                                      \
        touch(address, sizeof *address, reads, writes, update);                                              \
        address;                                                                                             \
    }))
#define READ(update, place) TOUCHED(place, true, false, update)
#define MODIFY(update, place) TOUCHED(place, true, true, update)
#define ASSIGN(update, place, equals, value)                                                                 \
    ({                                                                                                       \
        __auto_type assigned = (value);                                                                      \
        TOUCHED(place, false, true, update) equals assigned;                                                 \
    })
#define WITHIN(low, high, index) checked(low, high, index)
#define LOOP __attribute__((cleanup(leave))) int loop_level = enter(__LINE__)
#define NEXT next()
