/* Chooses how a pair loop finds its partners, and keeps its lists.
 *
 * Every way gives the same results, so they are simply tried. The emulation has no times worth measuring, and
 * goes by the pairs that a way looks at. */
#include "lw_neighbours.h"

#include "device.h"
#include "run.h"
#include "transfers.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The first run of all includes loading the kernels, and a Verlet list pays only over several. */
enum { RUNS_BY_CELLS = 2, RUNS_BY_VERLET = 10, RUNS_BETWEEN_TRIALS = 500 };
enum { LEAST_WIDTH = 16, MOST_ENTRIES = 1 << 28, CELLS_FOR_EACH = 2, ROUNDINGS = 32 };

static const double skin_share = 0.12;
/* With fewer pairs than this, the search's launches alone would outlast the direct sum. */
static const double fewest_pairs = 1e5;
/* Of a direct sum of gravity that fills an H100. */
static const double seconds_per_pair = 2.4e-12;
/* The direct sum is not even tried if it is estimated to take so many times longer. */
static const double hopeless = 4;

static const char *const way_names[] = {
    [LW_PAIRS_DIRECT] = "direct", [LW_PAIRS_BY_CELLS] = "cells", [LW_PAIRS_BY_VERLET] = "verlet"};

/* What a kernel of the search leaves behind, and where its blocks meet. */
typedef union {
    lw_survey survey;
    lw_tally tally;
} result;

typedef struct {
    lw_block lengths, entries;
    long width;
} list_memory;

typedef struct lw_search_state {
    lw_run *run;
    lw_pair_shape shape;
    lw_cut_off cut_off;
    bool is_mutual;
    lw_pair_way way;
    lw_positions positions;
    lw_block points, earlier_points, meeting_place;
    list_memory lists[2];

    lw_neighbours listed; /* it has lists if they are valid */
    double listed_radius, listed_periods[3], listed_pairs;

    long runs;
    double start, work;
    bool is_on_trial, has_built, has_lists;
    double costs[LW_PAIRS_BY_VERLET + 1]; /* of a run, for each own particle; 0 if not tried */
} search_state;

lw_pair_shape lw_pair_shape_of(lw_meeting meeting, long own_first, long own_count, long other_first,
                               long other_count)
{
    return (lw_pair_shape){meeting, own_first, own_count, other_first, other_count};
}

lw_neighbours lw_everyone(lw_pair_shape shape)
{
    return (lw_neighbours){.shape = shape};
}

/* ---- The cut-off ---- */

lw_cut_off lw_cut_off_in(int rank, size_t real_size)
{
    return (lw_cut_off){.rank = rank, .real_size = real_size};
}

void lw_limit(lw_cut_off *cut_off, double distance)
{
    cut_off->is_void |= !isfinite(distance);
    cut_off->radius = LW_MAX(cut_off->radius, distance);
}

void lw_squared_limit(lw_cut_off *cut_off, double square)
{
    lw_limit(cut_off, square < 0 ? 0 : sqrt(square));
}

void lw_needs_size(lw_cut_off *cut_off, double size)
{
    cut_off->is_void |= !(size >= 0 && isfinite(size));
}

void lw_period(lw_cut_off *cut_off, int coordinate, double period)
{
    lw_needs_size(cut_off, fabs(period));
    cut_off->is_void |= period == 0;
    cut_off->periods[coordinate] = fabs(period);
}

/* By how much the loop's own distance may fall short of the true one. Infinite if its squares may overflow.
 */
static double margin_of(const lw_cut_off *cut_off, const lw_survey *survey)
{
    bool is_single = cut_off->real_size < sizeof(double);
    double extent = 0, longest = 0, shortest = INFINITY;
    for (int k = 0; k < cut_off->rank; k++) {
        extent = fmax(extent, fmax(-survey->low[k], survey->high[k]));
        longest = fmax(longest, cut_off->periods[k]);
        shortest = cut_off->periods[k] > 0 ? fmin(shortest, cut_off->periods[k]) : shortest;
    }
    double size = extent + 4 * longest + cut_off->radius;
    if (survey->is_lost || ROUNDINGS * size > sqrt(is_single ? FLT_MAX : DBL_MAX))
        return INFINITY;
    return ROUNDINGS * (is_single ? FLT_EPSILON : DBL_EPSILON) * size * (1 + extent / shortest) +
           2 * sqrt(is_single ? FLT_MIN : DBL_MIN);
}

/* ---- Choosing the way ---- */

static double count_pairs(const search_state *state)
{
    double own = (double)state->positions.own.count, other = (double)state->positions.other.count;
    return (1 + state->is_mutual) * own *
           (state->shape.meeting == LW_MEETS_ALL ? other : other - (own - 1) / 2);
}

static lw_pair_way cheapest_way(const search_state *state)
{
    lw_pair_way best = LW_PAIRS_BY_CELLS;
    for (lw_pair_way way = LW_PAIRS_DIRECT; way <= LW_PAIRS_BY_VERLET; way++)
        if (state->costs[way] > 0 && state->costs[way] < state->costs[best])
            best = way;
    return best;
}

static void trace_choice(const search_state *state, lw_pair_way best)
{
    double scale = (double)state->positions.own.count * (lw_device_is_emulated ? 1 : 1e6);
    fprintf(stderr, "lw: pairs %s %s:", state->run->history->account->where, way_names[best]);
    for (lw_pair_way way = LW_PAIRS_DIRECT; way <= LW_PAIRS_BY_VERLET; way++)
        if (state->costs[way] > 0)
            fprintf(stderr, " %s %.0f %s", way_names[way], state->costs[way] * scale,
                    lw_device_is_emulated ? "looks" : "us");
    fputc('\n', stderr);
}

static lw_pair_way choose_way(search_state *state)
{
    double pairs = count_pairs(state);
    if (lw_set.pairs != LW_PAIRS_AS_THEY_PAY)
        return lw_set.pairs;
    if (pairs < fewest_pairs && !lw_set.force)
        return LW_PAIRS_DIRECT;
    long turn = state->runs++ % RUNS_BETWEEN_TRIALS;
    if (turn == 0)
        memset(state->costs, 0, sizeof state->costs);
    lw_pair_way best = cheapest_way(state);
    double direct =
        pairs * (lw_device_is_emulated ? 1 : seconds_per_pair) / (double)state->positions.own.count;
    state->is_on_trial = turn < RUNS_BY_CELLS + RUNS_BY_VERLET ||
                         (turn == RUNS_BY_CELLS + RUNS_BY_VERLET && direct < hopeless * state->costs[best]);
    if (lw_set.trace && turn == RUNS_BY_CELLS + RUNS_BY_VERLET + 1)
        trace_choice(state, best);
    if (!state->is_on_trial)
        return best;
    return turn < RUNS_BY_CELLS                    ? LW_PAIRS_BY_CELLS
           : turn < RUNS_BY_CELLS + RUNS_BY_VERLET ? LW_PAIRS_BY_VERLET
                                                   : LW_PAIRS_DIRECT;
}

/* ---- Memory ---- */

static void drop_lists(search_state *state)
{
    state->listed = (lw_neighbours){.shape = state->shape};
    lw_return_block(&state->earlier_points);
    for (int side = 0; side < 2; side++) {
        lw_return_block(&state->lists[side].lengths);
        lw_return_block(&state->lists[side].entries);
    }
}

static void note_held_ranges(const lw_run *run, lw_positions *positions)
{
    for (size_t k = 0; k < run->arrays.count && positions->held_count < LW_MOST_HELD_RANGES; k++) {
        const lw_data *data = run->arrays.items[k];
        if (!lw_goes_to_device(data) || data->rows || !lw_span_count(data))
            continue;
        lw_span span = lw_span_of(data, 0);
        const char *first = lw_mirror_of(span.allocation, span.range.low);
        positions->held[positions->held_count].first = first;
        positions->held[positions->held_count++].end = first + lw_length(span.range);
    }
}

static long count_points(const search_state *state)
{
    return state->positions.own.count + state->positions.other.count;
}

static bool give_points(search_state *state)
{
    if (!lw_take_block(&state->points, (size_t)count_points(state) * sizeof(lw_point), 0) ||
        !lw_take_block(&state->meeting_place, (lw_device_blocks + 2) * sizeof(result), 0))
        return false;
    lw_device_fill(state->meeting_place.address, 0, sizeof(unsigned));
    state->positions.own.points = (lw_point *)state->points.address;
    state->positions.other.points = state->positions.own.points + state->positions.own.count;
    note_held_ranges(state->run, &state->positions);
    return true;
}

static result *result_on_device(const search_state *state)
{
    return (result *)state->meeting_place.address + 1;
}

static lw_partials partials_of(const search_state *state)
{
    return (lw_partials){.values = result_on_device(state) + 1,
                         .arrivals = (unsigned *)state->meeting_place.address};
}

static result fetch_result(const search_state *state)
{
    result fetched;
    lw_download(&fetched, (const char *)result_on_device(state), sizeof fetched);
    return fetched;
}

static lw_geometry geometry_for(long count)
{
    lw_geometry geometry = lw_grid(count, 1, 1);
    lw_limit_blocks(&geometry, lw_device_blocks);
    return geometry;
}

/* ---- Building the lists ---- */

/* The cells are at least `width` wide, and a period holds a whole number of rounds of them. */
static size_t lay_out_cells(const search_state *state, const lw_survey *survey, double width, lw_cells *cells)
{
    double fitting[3], counts[3], most = (double)LW_MIN(CELLS_FOR_EACH * count_points(state), INT_MAX);
    for (int k = 0; k < 3; k++)
        counts[k] = fitting[k] = cells->periods[k] > 0
                                     ? fmax(floor(cells->periods[k] / width), 1)
                                     : floor((survey->high[k] - survey->low[k]) / width) + 2;
    while (counts[0] * counts[1] * counts[2] > most) {
        int widest = counts[1] > counts[0];
        widest = counts[2] > counts[widest] ? 2 : widest;
        counts[widest] = floor(0.8 * counts[widest]);
    }
    size_t total = 1;
    for (int k = 0; k < 3; k++) {
        cells->counts[k] = counts[k] < 3 ? 1 : (int)counts[k];
        double in_period = floor(fitting[k] / counts[k]) * counts[k];
        cells->cells_in_unit[k] = counts[k] < 3           ? 0
                                  : cells->periods[k] > 0 ? in_period / cells->periods[k]
                                                          : 1 / width;
        total *= (size_t)cells->counts[k];
    }
    return total;
}

/* The rows' width is learnt from the longest list, so the first try of all is usually repeated. */
static bool list_side(search_state *state, const lw_search_kernels *kernels, lw_cells cells,
                      const lw_sorted_crowd sorted[2], bool of_other)
{
    const char *where = state->run->history->account->where;
    lw_crowd centres = sorted[of_other].crowd;
    list_memory *memory = &state->lists[of_other];
    lw_lists *lists = of_other ? &state->listed.of_other : &state->listed.of_own;
    long widest = LW_MAX(LW_MIN(MOST_ENTRIES / centres.count, LW_LONGEST_LIST), LEAST_WIDTH);
    if (!lw_take_block(&memory->lengths, (size_t)centres.count * sizeof(int), 0))
        return false;
    for (;;) {
        long width = LW_MIN(LW_MAX(memory->width, LEAST_WIDTH), widest);
        if (!lw_take_block(&memory->entries, (size_t)(centres.count * width) * sizeof(int), 0))
            return false;
        *lists = (lw_lists){(int *)memory->lengths.address, (int *)memory->entries.address, width,
                            of_other ? 0 : centres.first - state->shape.own_first};
        kernels->list(state->run, where, geometry_for(centres.count), centres, sorted[!of_other], cells,
                      state->listed, of_other, &result_on_device(state)->tally, partials_of(state));
        lw_tally tally = fetch_result(state).tally;
        if (tally.longest <= width || width == widest) {
            state->work += tally.examined;
            state->listed_pairs += tally.listed;
            return true;
        }
        memory->width = tally.longest + tally.longest / 4;
        lw_return_block(&memory->entries);
    }
}

/* `room` gets the sorted copies of the own and the other particles. */
static bool sort_crowds(const search_state *state, const lw_search_kernels *kernels, lw_cells cells,
                        size_t cell_count, lw_block *room, lw_sorted_crowd sorted[2])
{
    size_t point_bytes = (size_t)count_points(state) * sizeof(lw_point);
    size_t part_bytes = 2 * (cell_count + 1) * sizeof(lw_cell_part);
    if (!lw_take_block(room, point_bytes + part_bytes, 0))
        return false;
    lw_device_fill(room->address + point_bytes, 0, part_bytes);
    for (size_t side = 0; side < 2; side++) {
        lw_crowd crowd = side ? state->positions.other : state->positions.own;
        sorted[side] =
            (lw_sorted_crowd){crowd, (lw_cell_part *)(room->address + point_bytes) + side * (cell_count + 1)};
        sorted[side].crowd.points = (lw_point *)room->address + (crowd.points - state->positions.own.points);
        kernels->sort(state->run, state->run->history->account->where, crowd, cells, sorted[side]);
    }
    return true;
}

static void build_lists(search_state *state, const lw_search_kernels *kernels, const lw_survey *survey,
                        lw_cells cells, double margin)
{
    drop_lists(state);
    state->listed_pairs = 0;
    state->listed_radius =
        state->cut_off.radius * (state->way == LW_PAIRS_BY_VERLET ? 1 + skin_share : 1) + margin;
    memcpy(state->listed_periods, cells.periods, sizeof cells.periods);
    cells.squared_radius = (state->listed_radius + margin) * (state->listed_radius + margin);
    size_t cell_count = lay_out_cells(state, survey, state->listed_radius + 2 * margin, &cells);
    lw_block room = {0};
    lw_sorted_crowd sorted[2];
    state->has_built = sort_crowds(state, kernels, cells, cell_count, &room, sorted) &&
                       list_side(state, kernels, cells, sorted, false) &&
                       (!state->is_mutual || list_side(state, kernels, cells, sorted, true));
    lw_return_block(&room);
    if (!state->has_built) {
        drop_lists(state);
        return;
    }
    state->earlier_points = state->points;
    state->points = (lw_block){0};
}

static bool are_same(const lw_pair_shape *a, const lw_pair_shape *b)
{
    return a->own_first == b->own_first && a->own_count == b->own_count && a->other_first == b->other_first &&
           a->other_count == b->other_count;
}

/* Only distances are compared, so it does not matter what has changed the positions, or whose they are. */
static bool lists_still_hold(const search_state *state, const lw_survey *survey, double margin)
{
    bool hold = state->listed.of_own.lengths &&
                state->cut_off.radius + 2 * (sqrt(survey->squared_move) + margin) <= state->listed_radius;
    for (int k = 0; k < 3; k++)
        hold = hold && state->listed_periods[k] == state->cut_off.periods[k];
    return hold;
}

/* ---- A search ---- */

bool lw_begin_search(lw_run *run, lw_search *search, lw_pair_shape shape, lw_cut_off cut_off, lw_sides sides)
{
    search_state *state = search->state = search->state ? search->state : lw_zeroed(sizeof *state);
    long met = shape.meeting == LW_MEETS_ALL ? shape.own_count : LW_MIN(shape.own_count, shape.other_count);
    long skipped = shape.meeting == LW_MEETS_EARLIER ? shape.own_count - met : 0;
    bool has_changed = !are_same(&state->shape, &shape);
    state->run = run;
    state->shape = shape;
    state->cut_off = cut_off;
    state->is_mutual = sides == LW_MUTUAL;
    state->positions = (lw_positions){.own = {NULL, shape.own_first + skipped, met},
                                      .other = {NULL, shape.other_first, shape.other_count}};
    state->is_on_trial = state->has_built = false;
    state->work = 0;

    /* With one particle on a side, a loop that skips i == j need not read the positions at all. */
    bool is_possible = !cut_off.is_void && LW_MIN(met, shape.other_count) > 1 &&
                       LW_MAX(shape.own_count, shape.other_count) < INT_MAX;
    state->way = is_possible ? choose_way(state) : LW_PAIRS_DIRECT;
    if (state->way != LW_PAIRS_BY_VERLET || has_changed)
        drop_lists(state);
    if (state->is_on_trial) {
        lw_device_wait();
        state->start = lw_now();
    }
    lw_begin_work();
    state->has_lists = state->way != LW_PAIRS_DIRECT && give_points(state);
    return state->has_lists;
}

lw_positions lw_positions_for(const lw_search *search)
{
    return search->state->positions;
}

lw_neighbours lw_finish_lists(lw_search *search, const lw_search_kernels *kernels)
{
    search_state *state = search->state;
    if (!state->has_lists)
        return (lw_neighbours){.shape = state->shape};
    lw_cells cells = {0};
    memcpy(cells.periods, state->cut_off.periods, sizeof cells.periods);
    kernels->survey(state->run, state->run->history->account->where, geometry_for(count_points(state)),
                    state->positions.own.points, (const lw_point *)state->earlier_points.address,
                    count_points(state), cells, &result_on_device(state)->survey, partials_of(state));
    lw_survey survey = fetch_result(state).survey;
    lw_squared_limit(&state->cut_off, survey.squared_radius);
    double margin = margin_of(&state->cut_off, &survey);
    if (!isfinite(margin))
        drop_lists(state);
    else if (!lists_still_hold(state, &survey, margin))
        build_lists(state, kernels, &survey, cells, margin);
    state->has_lists = state->listed.of_own.lengths;
    return state->listed;
}

void lw_end_search(lw_search *search)
{
    search_state *state = search->state;
    double pairs = state->has_lists ? state->listed_pairs : LW_MAX(count_pairs(state), 0);
    lw_way_account *account = lw_count_way(way_names[state->has_lists ? state->way : LW_PAIRS_DIRECT]);
    account->builds += state->has_built;
    account->work += pairs + state->work;
    if (state->is_on_trial) {
        lw_device_wait();
        double seconds = lw_now() - state->start;
        double cost =
            (lw_device_is_emulated ? pairs + state->work + 1 : seconds) / (double)state->positions.own.count;
        state->costs[state->way] =
            state->way == LW_PAIRS_BY_VERLET ? state->costs[state->way] + cost / RUNS_BY_VERLET : cost;
        /* The first run of all also loads the kernels. */
        account->timed_runs += state->runs > 1;
        account->seconds += state->runs > 1 ? seconds : 0;
    }
    lw_return_block(&state->points);
    lw_return_block(&state->meeting_place);
    if (state->way != LW_PAIRS_BY_VERLET)
        drop_lists(state);
}
