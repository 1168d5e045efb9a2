/* Estimates what a plan moves between host and device. Each object goes up once, unless a kernel fills it,
 * and comes back once if a kernel writes it and host code reads it. Host code that touches it between the
 * launches of one outer loop moves it again each time, unless that code runs on the device too. So does host
 * code that stands between two of its kernels in the program's order. */
#include "advisors/planner.h"
#include "ir/tree.h"

#include <math.h>

enum { MOST_OBJECTS = 16 };

/* The machine's bandwidths are those of plain copies. A port stages large ones through pinned buffers. */
static const double least_staged_bytes = 4e6, staging_speed_up = 2;

/* Measured on an H200 and its host. Device memory comes in chunks, and a kernel's first launch is slow. */
static const double seconds_per_chunk = 2.5e-4, chunk_bytes = 16e6, first_launch_seconds = 1.5e-4;
/* Pages that were never written are slow to upload from, and as slow again to download into. */
static const double fresh_page_bandwidth = 5e9;

/* One core finds each row of a table, and packs the rows for each copy. */
static const double seconds_to_find_row = 1.2e-6, seconds_to_pack_row = 4e-7, packing_bandwidth = 2.5e9;

typedef struct {
    double bytes;
    double rows; /* 0 unless the bytes lie in rows that were allocated one by one */
} load;

typedef struct {
    const lw_object *object;
    load size;
    bool is_needed, is_written, is_read;
} use;
typedef LW_VEC(use) uses;

typedef struct datum {
    use whole; /* its regions' together: needed and read as by the first, and written if by any */
    /* A host access to a row cannot name its allocation, so all that shares a pointer with it moves too.
     * These form a ring. */
    struct datum *partner;
    size_t first_use, last_use; /* as places in the order in which the planner reached the loops */
    bool is_fetched;            /* host code may read it */
    bool is_copied;             /* at every launch, as the user has set */
    GHashTable *drivers;        /* the outer loops whose kernels use it */
    double repeated_seconds, repeated_bytes;
    double launches;      /* of the regions that use it */
    double users_seconds; /* on the host, of the regions that use it */
} datum;

typedef struct {
    lw_planner *planner;
    const lw_machine *machine;
    GHashTable *data; /* by object */
    size_t place;     /* of the loop in hand, among those that the planner reached */
} ledger;

static bool is_region(const lw_weighing *weighing)
{
    return weighing->choice.is_taken;
}

static load larger(load a, load b)
{
    return (load){fmax(a.bytes, b.bytes), fmax(a.rows, b.rows)};
}

static load load_of(lw_costs *costs, const lw_loop *loop, const lw_array *array, bool on_host)
{
    return (load){lw_bytes_spanned(costs, loop, array, on_host), lw_rows_touched(costs, loop, array)};
}

static load load_over(lw_costs *costs, const lw_loop *over, const lw_array *array)
{
    LW_EACH(each, over->arrays)
        if (g_str_equal((*each)->name, array->name))
            return load_of(costs, over, *each, false);
    return (load){0};
}

/* What a loop's kernels use during a run of `over`, which is itself or a loop around it; or with no `over`,
 * what the loop uses on the host. A pointer that may lead to several objects uses a share of each. */
static uses uses_of(lw_planner *planner, const lw_loop *loop, const lw_loop *over)
{
    uses all = {0};
    LW_EACH(each, loop->arrays) {
        const lw_array *array = *each;
        size_t count = MIN(array->objects->count, MOST_OBJECTS);
        if (array->role == LW_ARRAY_SCRATCH || (!array->is_read && !array->is_written))
            continue;
        load size = load_of(planner->costs, loop, array, !over);
        if (over)
            size = larger(size, load_over(planner->costs, over, array));
        for (size_t i = 0; i < count; i++) {
            use *found = NULL;
            LW_EACH(known, all)
                found = known->object == array->objects->items[i] ? known : found;
            if (!found) {
                LW_PUSH(planner->arena, all, (use){.object = array->objects->items[i]});
                found = &all.items[all.count - 1];
            }
            found->size.bytes += size.bytes / (double)count;
            found->size.rows += size.rows / (double)count;
            found->is_needed |= !array->is_overwritten;
            found->is_written |= array->is_written;
            found->is_read |= array->is_read;
        }
    }
    return all;
}

static double moving_seconds(const lw_machine *machine, load size, bool up, bool down)
{
    double bytes = size.bytes >= least_staged_bytes ? size.bytes / staging_speed_up : size.bytes;
    double packing = size.rows > 1 ? size.rows * seconds_to_pack_row + size.bytes / packing_bandwidth : 0;
    return (up ? machine->copy_seconds + packing + bytes / machine->upload_bandwidth : 0) +
           (down ? machine->copy_seconds + packing + bytes / machine->download_bandwidth : 0);
}

/* A place on the device, and the journey there and back. Rows go up even if a kernel will fill them. What the
 * first kernel only writes has probably never been touched on the host, which must then find pages for it. */
static double first_use_seconds(const lw_machine *machine, const use *first)
{
    load size = first->size;
    double touches = first->is_read && first->is_needed ? 0 : first->is_needed + first->is_written;
    return seconds_per_chunk * fmin(size.bytes / chunk_bytes, 1) + size.rows * seconds_to_find_row +
           touches * size.bytes / fresh_page_bandwidth +
           moving_seconds(machine, size, first->is_needed || size.rows > 1, first->is_written);
}

double lw_lone_transfer_seconds(lw_planner *planner, const lw_loop *loop, double *bytes)
{
    if (planner->options.on_threads)
        return 0;
    uses all = uses_of(planner, loop, loop);
    double seconds = first_launch_seconds;
    *bytes = 0;
    LW_EACH(each, all) {
        seconds += first_use_seconds(lw_machine_of(planner->costs), each);
        *bytes += each->size.bytes * (each->is_needed + each->is_written);
    }
    return seconds;
}

static double total_host_seconds(lw_costs *costs, const lw_loop *loop)
{
    return lw_host_cost_of(costs, loop)->seconds * lw_runs_of(costs, loop).value;
}

static void join_rings(datum *a, datum *b)
{
    const datum *each = a;
    do {
        if (each == b)
            return;
        each = each->partner;
    } while (each != a);
    datum *next = a->partner;
    a->partner = b->partner;
    b->partner = next;
}

static void join_partners(ledger *books, const lw_array *array)
{
    datum *first = NULL;
    for (size_t i = 0; i < MIN(array->objects->count, MOST_OBJECTS); i++) {
        datum *entry = g_hash_table_lookup(books->data, array->objects->items[i]);
        if (entry && entry->whole.size.rows > 1)
            join_rings(first ? first : (first = entry), entry);
    }
}

static void enter_region(ledger *books, const lw_loop *loop)
{
    lw_planner *planner = books->planner;
    const lw_loop *over = loop;
    while (over->parent && over->parent->trips)
        over = over->parent;
    uses all = uses_of(planner, loop, over);
    LW_EACH(each, all) {
        datum *entry = g_hash_table_lookup(books->data, each->object);
        if (!entry) {
            entry = LW_NEW(planner->arena, datum);
            entry->whole = *each;
            entry->partner = entry;
            entry->first_use = books->place;
            entry->drivers = lw_pointer_map(planner->arena);
            g_hash_table_insert(books->data, (void *)each->object, entry);
        }
        entry->whole.size = larger(entry->whole.size, each->size);
        entry->last_use = MAX(entry->last_use, books->place);
        entry->whole.is_written |= each->is_written;
        entry->is_copied |= lw_weighing_of(planner, loop)->copies_data;
        entry->users_seconds += total_host_seconds(planner->costs, loop);
        entry->launches += lw_runs_of(planner->costs, loop).value;
        g_hash_table_add(entry->drivers, (void *)lw_driver_of(planner->costs, loop));
    }
    LW_EACH(array, loop->arrays)
        join_partners(books, *array);
}

/* ---- Host code between kernels ---- */

static double book_trip(ledger *books, datum *entry, load size, const use *cause, double times)
{
    bool down = entry->whole.is_written && (cause->is_needed || size.rows > 1);
    double once = moving_seconds(books->machine, size, cause->is_written, down);
    times = fmin(times, entry->launches); /* what has come back stays until the next launch */
    entry->repeated_seconds += times * once;
    entry->repeated_bytes += times * size.bytes * (cause->is_written + down);
    return once;
}

static double book_use(ledger *books, datum *entry, const use *cause, double times)
{
    if (cause->size.rows <= 1)
        return book_trip(books, entry, (load){fmin(cause->size.bytes, entry->whole.size.bytes), 0}, cause,
                         times);
    double seconds = 0;
    datum *each = entry;
    do {
        seconds += book_trip(books, each, each->whole.size, cause, times);
        each = each->partner;
    } while (each != entry);
    return seconds;
}

/* The seconds that these uses cost each time that they come between the kernels of `driver`. They are booked
 * `times` times. */
static double book_interruption(ledger *books, const lw_loop *driver, const uses *all, double times)
{
    double seconds = 0;
    LW_EACH(each, *all) {
        datum *entry = g_hash_table_lookup(books->data, each->object);
        if (entry && !entry->is_copied && g_hash_table_contains(entry->drivers, driver))
            seconds += book_use(books, entry, each, times);
    }
    return seconds;
}

static bool is_in_use(const ledger *books, const datum *entry)
{
    bool before = false, after = false;
    const datum *each = entry;
    do {
        before |= each->first_use < books->place;
        after |= each->last_use > books->place;
        each = each->partner;
    } while (each != entry);
    return before && after;
}

/* A nest that launches nothing, and runs after one of an array's kernels and before another. */
static void weigh_interlude(ledger *books, const lw_loop *loop)
{
    uses all = uses_of(books->planner, loop, NULL);
    LW_EACH(each, all) {
        datum *entry = g_hash_table_lookup(books->data, each->object);
        if (entry && is_in_use(books, entry)) {
            use cause = *each;
            cause.size.rows = entry->whole.size.rows;
            book_use(books, entry, &cause, lw_runs_of(books->planner->costs, loop).value);
        }
    }
}

static const lw_candidate *cheapest_on_device(lw_planner *planner, const lw_loop *loop, double limit)
{
    if (!lw_may_leave_host(planner, loop))
        return NULL;
    const lw_candidate *candidate = lw_candidate_for(planner, loop);
    if (!candidate && !loop->callees.count)
        candidate = lw_single_mapping(planner, loop);
    return candidate && candidate->seconds < limit ? candidate : NULL;
}

static bool is_within_a_child(const lw_loop *loop, const lw_access *access)
{
    LW_EACH(child, loop->children)
        if (lw_stmt_contains((*child)->stmt, access->stmt))
            return true;
    return false;
}

/* Whether a loop that cannot be a kernel could stay off the data by launching its inner loops. */
static bool can_launch_children(lw_planner *planner, const lw_loop *loop, double limit)
{
    LW_EACH(access, loop->accesses)
        if (!access->is_invariant && !is_within_a_child(loop, access))
            return false;
    double trips = fmax(lw_mean_trips(planner->costs, loop).value, 1);
    LW_EACH(child, loop->children) {
        const lw_candidate *candidate = cheapest_on_device(planner, *child, limit / trips);
        if (!candidate)
            return false;
        limit -= trips * candidate->seconds;
    }
    return loop->children.count > 0;
}

/* The part of a host loop's runs that find a kernel to have run since the last. */
static double share_after_launches(const ledger *books, const lw_loop *loop, const uses *all)
{
    double launches = 0;
    LW_EACH(each, *all) {
        const datum *entry = g_hash_table_lookup(books->data, each->object);
        launches = fmax(launches, entry ? entry->launches : 0);
    }
    double runs = lw_runs_of(books->planner->costs, loop).value;
    return runs > launches ? launches / runs : 1;
}

static void weigh_host_loop(ledger *books, lw_weighing *weighing)
{
    lw_planner *planner = books->planner;
    const lw_loop *loop = weighing->loop, *driver = lw_driver_of(planner->costs, loop);
    if (driver == loop) {
        weigh_interlude(books, loop);
        return;
    }
    uses all = uses_of(planner, loop, NULL);
    double moving = book_interruption(books, driver, &all, 0) * share_after_launches(books, loop, &all);
    if (moving == 0)
        return;
    double host = lw_host_cost_of(planner->costs, loop)->seconds;
    const lw_candidate *candidate =
        cheapest_on_device(planner, loop, lw_is_kept_on_device(planner, loop) ? INFINITY : host + moving);
    weighing->choice.moving_seconds = moving;
    if (!candidate) {
        weighing->choice.holds_taken = can_launch_children(planner, loop, host + moving);
        if (!weighing->choice.holds_taken)
            book_interruption(books, driver, &all, lw_runs_of(planner->costs, loop).value);
        return;
    }
    weighing->choice.is_taken = weighing->choice.stays_with_data = true;
    weighing->choice.candidate = candidate;
    weighing->choice.saving = host - candidate->seconds;
    enter_region(books, loop);
}

typedef struct {
    lw_planner *planner;
    uses elements;
} loose_code;

static bool is_always_run(const lw_stmt *stmt, G_GNUC_UNUSED void *data)
{
    return !lw_is_loop(stmt) && stmt->kind != LW_STMT_IF && stmt->kind != LW_STMT_SWITCH;
}

static void add_effects(lw_planner *planner, const lw_effects *effects, double bytes, uses *all)
{
    LW_EACH(object, *effects->writes)
        LW_PUSH(planner->arena, *all, (use){*object, {bytes, 0}, true, true, true});
    LW_EACH(object, *effects->reads)
        if (!lw_objects_may_include(effects->writes, *object))
            LW_PUSH(planner->arena, *all, (use){*object, {bytes, 0}, true, false, true});
}

/* A stream's transfer has the length that its constant arguments give, or else takes in the whole array. */
static void note_stream_call(loose_code *code, const lw_expr *call)
{
    lw_program_facts *whole = code->planner->plan->whole;
    const lw_function *callee = lw_direct_callee(call);
    const lw_effects *effects = lw_effects_of_call(whole, call);
    if (!callee || callee->body || !effects->causes[LW_EFFECT_IO].what)
        return;
    double bytes = 1;
    int64_t factor;
    LW_EACH(argument, call->operands)
        if (lw_is_integer((*argument)->type))
            bytes *= lw_constant_value(whole, *argument, &factor) ? fmax((double)factor, 1) : INFINITY;
    add_effects(code->planner, effects, bytes, &code->elements);
}

static bool note_element(const lw_expr *expr, void *data)
{
    loose_code *code = data;
    if (expr->kind == LW_EXPR_CALL)
        note_stream_call(code, expr);
    bool is_write = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    if ((!is_write && expr->kind != LW_EXPR_LOAD) || expr->operands.items[0]->kind != LW_EXPR_INDEX)
        return true;
    const lw_objects *objects = lw_objects_at(code->planner->plan->whole, expr->operands.items[0]);
    if (objects->count)
        LW_PUSH(code->planner->arena, code->elements,
                (use){.object = objects->items[0],
                      .size = {sizeof(double), 0},
                      .is_needed = !is_write || expr->op != LW_OP_NONE,
                      .is_written = is_write});
    return true;
}

/* The statements that stand between the inner loops of a host loop move single elements, and what they read
 * from streams or write to them. */
static void weigh_loose_statements(ledger *books, const lw_loop *loop)
{
    lw_planner *planner = books->planner;
    loose_code code = {.planner = planner};
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){is_always_run, note_element, &code});
    book_interruption(books, lw_driver_of(planner->costs, loop), &code.elements,
                      lw_runs_of(planner->costs, loop).value * lw_mean_trips(planner->costs, loop).value);
}

/* An innermost loop that prints, say, whose facts list no arrays. One behind a condition may never run, so
 * only a profile can hold it against the kernels. */
static void weigh_uncounted_loop(ledger *books, const lw_loop *loop)
{
    lw_planner *planner = books->planner;
    if (!lw_measurement_of(planner->costs, loop) && !lw_runs_unconditionally(planner->costs, loop))
        return;
    uses all = {0};
    add_effects(planner, lw_effects_of_stmt(planner->plan->whole, loop->stmt),
                lw_mean_trips(planner->costs, loop).value * sizeof(double), &all);
    book_interruption(books, lw_driver_of(planner->costs, loop), &all,
                      lw_runs_of(planner->costs, loop).value);
}

static void weigh_host_code(ledger *books)
{
    lw_planner *planner = books->planner;
    LW_EACH(each, planner->reached) {
        const lw_loop *loop = (*each)->loop;
        books->place = (size_t)(each - planner->reached.items);
        lw_choice *choice = &(*each)->choice;
        const lw_choice *outer = loop->parent ? &lw_weighing_of(planner, loop->parent)->choice : NULL;
        if (outer && (outer->is_taken || !outer->is_reached))
            choice->is_reached = false;
        else if (choice->holds_taken)
            weigh_loose_statements(books, loop);
        else if (!choice->is_taken && loop->trips && (!outer || outer->holds_taken || !loop->parent->trips))
            weigh_host_loop(books, *each);
        else if (!loop->trips && !loop->children.count)
            weigh_uncounted_loop(books, loop);
    }
}

/* ---- What the host reads ---- */

static bool may_run_on_host(const lw_stmt *stmt, void *data)
{
    lw_planner *planner = ((ledger *)data)->planner;
    const lw_loop *loop = lw_is_loop(stmt) ? lw_loop_of(planner->plan->loops, stmt) : NULL;
    return !loop ||
           (!is_region(lw_weighing_of(planner, loop)) &&
            (!lw_measurement_of(planner->costs, loop) || lw_runs_of(planner->costs, loop).value > 0));
}

static bool note_fetch(const lw_expr *expr, void *data)
{
    ledger *books = data;
    lw_program_facts *whole = books->planner->plan->whole;
    const lw_objects *read = NULL;
    if (expr->kind == LW_EXPR_CALL && !(lw_direct_callee(expr) && lw_direct_callee(expr)->body))
        read = lw_effects_of_call(whole, expr)->reads;
    else if ((expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_STEP ||
              (expr->kind == LW_EXPR_ASSIGN && expr->op != LW_OP_NONE)) &&
             !lw_named_var(expr->operands.items[0]))
        read = lw_objects_at(whole, expr->operands.items[0]);
    for (size_t i = 0; read && i < read->count; i++) {
        datum *entry = g_hash_table_lookup(books->data, read->items[i]);
        if (entry)
            entry->is_fetched = true;
    }
    return true;
}

static void find_fetches(ledger *books)
{
    LW_EACH(function, books->planner->plan->program->functions)
        if (g_hash_table_contains(books->planner->host_functions, *function))
            lw_walk_stmt((*function)->body, &(lw_visitor){may_run_on_host, note_fetch, books});
}

/* An object that only kernels read never comes back. */
static use journey_of(const ledger *books, const datum *entry)
{
    use journey = entry->whole;
    journey.is_written &=
        entry->is_fetched || journey.object->escapes || !books->planner->plan->program->main;
    return journey;
}

/* ---- Shares ---- */

/* Each object's transfers are shared among its regions by their time on the host. */
static void take_share(ledger *books, lw_weighing *weighing)
{
    lw_planner *planner = books->planner;
    uses all = uses_of(planner, weighing->loop, weighing->loop);
    weighing->choice.transfer_seconds = first_launch_seconds;
    LW_EACH(each, all) {
        const datum *entry = g_hash_table_lookup(books->data, each->object);
        if (entry->is_copied) {
            double runs = lw_runs_of(planner->costs, weighing->loop).value;
            weighing->choice.transfer_seconds +=
                runs * moving_seconds(books->machine, each->size, each->is_needed, each->is_written);
            weighing->choice.transfer_bytes += runs * each->size.bytes * (each->is_needed + each->is_written);
        }
        if (entry->is_copied || entry->users_seconds <= 0)
            continue;
        double share = total_host_seconds(planner->costs, weighing->loop) / entry->users_seconds;
        use journey = journey_of(books, entry);
        weighing->choice.repeated_seconds += share * entry->repeated_seconds;
        weighing->choice.transfer_seconds +=
            share * (entry->repeated_seconds + first_use_seconds(books->machine, &journey));
        weighing->choice.transfer_bytes +=
            share * (entry->repeated_bytes + journey.size.bytes * (journey.is_needed + journey.is_written));
    }
    const lw_loop_measurement *seen = lw_measured_kernel(planner, weighing->loop);
    if (seen)
        weighing->choice.transfer_seconds = seen->transfer_seconds;
}

void lw_weigh_transfers(lw_planner *planner)
{
    g_autoptr(GHashTable) data = g_hash_table_new(NULL, NULL);
    ledger books = {.planner = planner, .machine = lw_machine_of(planner->costs), .data = data};
    for (; books.place < planner->reached.count; books.place++)
        if (is_region(planner->reached.items[books.place]))
            enter_region(&books, planner->reached.items[books.place]->loop);
    if (!g_hash_table_size(data))
        return;
    weigh_host_code(&books);
    find_fetches(&books);
    LW_EACH(each, planner->reached)
        if (is_region(*each))
            take_share(&books, *each);
}
