/* Colours a loop's iterations by the addresses that a dry run has noted. The colours depend only on which of
 * those are equal, and are kept for as long as dry runs find the same ones. */
#include "lw_colouring.h"

#include "device.h"
#include "run.h"
#include "transfers.h"

#include <string.h>

/* An iteration that finds every colour taken gets the last one, whose iterations one thread runs in order. */
enum { COLOURS = 64, LEFT_OVER = COLOURS, FIRST_WIDTH = 4, MOST_ADDRESSES = 1 << 28 };

typedef enum { BEFORE_DRY_RUN, AFTER_DRY_RUN, IN_COLOURS, IN_ORDER, FINISHED } phase;

typedef struct lw_colouring_state {
    long trips;
    lw_geometry geometry;
    phase phase;
    int width, colour;
    bool is_blank; /* the table was, before the latest dry run */
    lw_block table, lengths, findings, iterations;
    long starts[LEFT_OVER + 2]; /* of each colour, among the iterations */
} colouring_state;

/* ---- Greedy colouring ---- */

typedef struct {
    uintptr_t address;
    uint64_t colours;
} element;

typedef struct {
    element *slots;
    size_t count, size;
} element_table;

/* Neighbouring elements get neighbouring slots, which spares the cache. */
static element *slot_for(const element_table *table, uintptr_t address)
{
    size_t place = (address >> 8) * 0x9E3779B97F4A7C15U >> 20;
    for (place += address >> 3 & 31;; place += 33) {
        element *slot = &table->slots[place & (table->size - 1)];
        if (!slot->address || slot->address == address)
            return slot;
    }
}

static void make_room(element_table *table, size_t more)
{
    element_table old = *table;
    if (old.slots && 2 * (old.count + more) <= old.size)
        return;
    for (table->size = LW_MAX(2 * old.size, 1024); table->size < 2 * (old.count + more);)
        table->size *= 2;
    table->slots = lw_zeroed(table->size * sizeof(element));
    for (size_t k = 0; old.slots && k < old.size; k++)
        if (old.slots[k].address)
            *slot_for(table, old.slots[k].address) = old.slots[k];
    lw_release(old.slots);
}

static int first_free_colour(element_table *table, const uintptr_t *addresses, int width)
{
    uint64_t taken = 0;
    make_room(table, (size_t)width);
    for (int k = 0; k < width && addresses[k]; k++)
        taken |= slot_for(table, addresses[k])->colours;
    if (!~taken)
        return LEFT_OVER;
    int colour = __builtin_ctzll(~taken);
    for (int k = 0; k < width && addresses[k]; k++) {
        element *slot = slot_for(table, addresses[k]);
        table->count += !slot->address;
        *slot = (element){addresses[k], slot->colours | (uint64_t)1 << colour};
    }
    return colour;
}

static size_t table_bytes(const colouring_state *state)
{
    return (size_t)state->trips * (size_t)state->width * sizeof(uintptr_t);
}

static void sort_by_colour(colouring_state *state, const unsigned char *colours)
{
    long next[LEFT_OVER + 2] = {0};
    for (long k = 0; k < state->trips; k++)
        next[colours[k] + 1]++;
    for (int colour = 0; colour <= LEFT_OVER; colour++)
        next[colour + 1] += next[colour];
    memcpy(state->starts, next, sizeof next);
    int *iterations = lw_zeroed((size_t)state->trips * sizeof(int));
    for (long k = 0; k < state->trips; k++)
        iterations[next[colours[k]]++] = (int)k;
    lw_upload(state->iterations.address, iterations, (size_t)state->trips * sizeof(int));
    lw_release(iterations);
}

static void find_colours(colouring_state *state)
{
    uintptr_t *addresses = lw_zeroed(table_bytes(state));
    unsigned char *colours = lw_zeroed((size_t)state->trips);
    element_table table = {0};
    lw_download(addresses, state->table.address, table_bytes(state));
    for (long k = 0; k < state->trips; k++)
        colours[k] = (unsigned char)first_free_colour(&table, addresses + k * state->width, state->width);
    sort_by_colour(state, colours);
    lw_release(table.slots);
    lw_release(colours);
    lw_release(addresses);
}

/* ---- Dry runs ---- */

static void return_memory(colouring_state *state)
{
    lw_return_block(&state->table);
    lw_return_block(&state->iterations);
    lw_return_block(&state->lengths);
    lw_return_block(&state->findings);
}

static bool start_afresh(colouring_state *state)
{
    return_memory(state);
    size_t bytes = (size_t)state->trips * sizeof(int);
    state->is_blank = state->trips <= MOST_ADDRESSES / state->width &&
                      lw_take_block(&state->findings, sizeof(lw_dry_findings), 0) &&
                      lw_take_block(&state->lengths, bytes, 0) &&
                      lw_take_block(&state->iterations, bytes, 0) &&
                      lw_take_block(&state->table, table_bytes(state), 0);
    if (state->is_blank)
        lw_device_fill(state->table.address, 0, table_bytes(state));
    else
        return_memory(state);
    return state->is_blank;
}

static lw_turn_plan dry_run(const colouring_state *state)
{
    lw_device_fill(state->findings.address, 0, sizeof(lw_dry_findings));
    return (lw_turn_plan){.geometry = state->geometry,
                          .count = state->trips,
                          .table = (const void **)state->table.address,
                          .lengths = (int *)state->lengths.address,
                          .width = state->width,
                          .findings = (lw_dry_findings *)state->findings.address};
}

/* A table that has changed may hold stale addresses too, so it is filled again. */
static phase after_dry_run(colouring_state *state)
{
    lw_dry_findings findings;
    lw_download(&findings, state->findings.address, sizeof findings);
    if (findings.most_updates > state->width || (findings.has_changed && !state->is_blank)) {
        state->width = LW_MAX(state->width, findings.most_updates);
        return start_afresh(state) ? BEFORE_DRY_RUN : IN_ORDER;
    }
    if (state->is_blank)
        find_colours(state);
    lw_way_account *account = lw_count_way("colours");
    account->builds += state->is_blank;
    for (int colour = 0; colour <= LEFT_OVER; colour++)
        account->work += state->starts[colour] < state->starts[colour + 1];
    state->is_blank = false;
    return IN_COLOURS;
}

/* ---- The turns ---- */

void lw_begin_turns(lw_colouring *colouring, long trips, lw_geometry geometry)
{
    colouring_state *state = colouring->state =
        colouring->state ? colouring->state : lw_zeroed(sizeof *state);
    bool is_known = state->table.address && state->trips == trips;
    state->trips = trips;
    state->geometry = geometry;
    state->width = LW_MAX(state->width, FIRST_WIDTH);
    state->colour = 0;
    lw_begin_work();
    state->phase = is_known || start_afresh(state) ? BEFORE_DRY_RUN : IN_ORDER;
}

static bool next_colour(colouring_state *state, lw_turn_plan *turn)
{
    for (; state->colour <= LEFT_OVER; state->colour++) {
        lw_part part = {state->starts[state->colour], state->starts[state->colour + 1]};
        *turn = (lw_turn_plan){.geometry = state->colour == LEFT_OVER ? lw_single() : state->geometry,
                               .count = part.end - part.first,
                               .iterations = (const int *)state->iterations.address + part.first};
        if (lw_cut_to(&turn->geometry, 0, part)) {
            state->colour++;
            return true;
        }
    }
    return false;
}

bool lw_next_turn(lw_colouring *colouring, lw_turn_plan *turn)
{
    colouring_state *state = colouring->state;
    if (state->phase == AFTER_DRY_RUN)
        state->phase = after_dry_run(state);
    if (state->phase == BEFORE_DRY_RUN) {
        *turn = dry_run(state);
        state->phase = AFTER_DRY_RUN;
        return true;
    }
    if (state->phase != IN_ORDER)
        return state->phase == IN_COLOURS && next_colour(state, turn);
    lw_count_way("in-order");
    *turn = (lw_turn_plan){.geometry = lw_single(), .count = state->trips};
    state->phase = FINISHED;
    return true;
}
