#include "ui/views/plain.h"

#include "advisors/ids.h"
#include "analyses/distances/distances.h"
#include "analyses/loops/reasons.h"
#include "ir/print.h"
#include "ui/text.h"
#include "ui/views/phrases.h"

#include <string.h>

/* In `words`, {name} stands for a piece of the user's code and <name> for more words. {name|other} says
 * `other` if there is no such piece. */
typedef struct {
    const char *id, *words;
} wording;

static const wording reasons[] = {
    {LW_REASON_REDUCTION, "{name} collects <result> from all the iterations. The order does not matter, so "
                          "each thread can work out a part of it.<rounding>"},
    {LW_REASON_SCATTER_UPDATE, "With {code} (<line>), two iterations may update the same element. Either may "
                               "go first, so the port makes each update atomic."},
    {LW_REASON_LAST_VALUE, "Only some iterations set {name} (<line>), and it is used after the loop. The "
                           "port keeps the value from the last one that set it, as your loop does."},
    {LW_REASON_MAY_OVERLAP, "The loop is safe if {one|its arrays} and {other|its other data} are separate "
                            "pieces of memory. C allows them not to be, so a guard makes sure."},
    {LW_REASON_SHARED_ROWS, "The loop is safe if the pointers behind {code} (<line>) all lead to separate "
                            "memory. Two of them could be the same, so a guard makes sure."},
    {LW_REASON_SIZE_DEPENDENT, "Whether two iterations reach the same element at {code} (<line>) depends on "
                               "numbers that are known only when the program runs. A guard looks at them."},
    {LW_REASON_INDEX_WRAPS,
     "The loop is safe unless a whole number in {code} (<line>) counts past the end of its type and starts "
     "again from the bottom. A guard makes sure that it does not."},
    {LW_REASON_INDEX_REPEATS,
     "{code} (<line>) looks up its position in {one|another array}. If a number occurs there twice, two "
     "iterations use one element, so a guard looks for repeats."},
    {LW_REASON_RANGES_OVERLAP, "At {code} (<line>) each iteration works on a stretch that {one|another "
                               "array} marks out. A guard makes sure that the stretches follow one another."},
    {LW_REASON_UNUSED_BRANCH,
     "{code} (<line>) must run in order, which the GPU cannot do. But it runs only if a condition "
     "holds that is known before the loop, so a guard looks at that."},
    {LW_REASON_OWN_SLICE, "The data decide which element {code} (<line>) is. The GPU checks that each "
                          "iteration keeps to its own part of "
                          "the array. If one does not, your own loop runs instead."},
    {LW_REASON_SET_FIRST, "{code} (<line>) seems to be a temporary, but the data decide whether it has been "
                          "set. The GPU checks that. If it has not, your own loop runs instead."},
    {LW_REASON_ORDERED_START,
     "{code} (<line>) stands after an else. That is harmless if the smallest value so far "
     "does not start above the largest, which is checked before the loop."},
    {LW_REASON_DATA_CHECK, "{code} (<line>) is on the way to stopping the program, which the GPU cannot do. "
                           "If an iteration gets there, "
                           "the port takes back the GPU's work, and your own loop runs."},
    {LW_REASON_FLOW_DEPENDENCE, "One iteration writes {first}, and a later one reads that element as "
                                "{second} (<line>). The later one has to wait for the value."},
    {LW_REASON_ANTI_DEPENDENCE,
     "One iteration reads {first}, and a later one overwrites that element as {second} (<line>). If the "
     "later one ran first, the old value would be gone."},
    {LW_REASON_OUTPUT_DEPENDENCE, "One iteration writes {first}, and a later one writes that element again "
                                  "as {second} (<line>). The later value must be the one that stays."},
    {LW_REASON_CARRIED_SCALAR, "{name} can still hold what an earlier iteration left in it when <line> reads "
                               "it. So each iteration has to wait for the one before."},
    {LW_REASON_EARLY_EXIT, "{code} (<line>) can stop the loop. Nobody knows whether an iteration should run "
                           "until those before it have."},
    {LW_REASON_INPUT_OUTPUT, "{name} (<line>) talks to the world outside your program. Iterations that ran "
                             "at once would print or read in a jumbled order."},
    {LW_REASON_HIDDEN_STATE, "What {name} (<line>) gives depends on when it is used and on what came before. "
                             "In another order, the iterations would get other answers."},
    {LW_REASON_UNKNOWN_CALL, "Loopwright cannot see all that {code} (<line>) does, so it might change what "
                             "another iteration needs. If you left out the file with that function, add it."},
    {LW_REASON_UNKNOWN_CONSTRUCT, "{code} (<line>) is a kind of C that loopwright does not follow, so it "
                                  "cannot promise that the iterations leave each other alone."},
    {LW_REASON_UNKNOWN_SUBSCRIPT, "Loopwright cannot work out which element {code} (<line>) is. Two "
                                  "iterations might use the same one, while one of them changes it."},
    {LW_REASON_UNKNOWN_POINTER, "Loopwright cannot tell which array or variable {code} (<line>) belongs to, "
                                "so it cannot tell who else uses that memory."},
    {LW_REASON_UNKNOWN_SCALAR, "{code} (<line>) might still hold what an earlier iteration left in it, and "
                               "loopwright found no safe way to do without that."},
    {LW_REASON_UNKNOWN_SCRATCH,
     "All the iterations work in the same array, at {code} (<line>). Each could have its own copy if none "
     "needs what another left there, but that is not certain."},
    {LW_REASON_UNKNOWN_TRIPS, "A GPU hands out all the iterations at the start, so it must know how many "
                              "there are. Loopwright cannot count those of {code} (<line>) beforehand."},
    {LW_REASON_RUNS_ONCE,
     "This only looks like a loop: its body runs once in {function}. There is nothing to share out."},
    {LW_REASON_ALLOCATES,
     "{code} (<line>) asks for memory or gives it back, which only the CPU can do for your program."},
    {LW_REASON_BUDGET, "This loop in {function} is too intricate to check in the time allowed for one loop. "
                       "The loops inside it are checked on their own."},
    {LW_REASON_COMPILE_ERROR, "Part of {function}, or of something that it uses, did not compile. Correct "
                              "the first error that was listed, and look again."},
};

/* Those whose words below would speak of the GPU. */
static const wording thread_decisions[] = {
    {LW_PLACE_CPU_THREADS,
     "The CPU's cores share out this loop, each taking some of the values of {index|the index}."},
    {LW_DECISION_INSIDE_REGION,
     "Each core runs this loop for its own share of the loop on <region>, which is around it."},
    {LW_DECISION_CALLED_FROM_REGION,
     "A ported loop calls {function}. Each core runs this loop from start to end, as you wrote it."},
    {LW_DECISION_HOLDS_REGIONS,
     "One core keeps counting {index|the steps}, and at each step all the cores share the loops inside."},
    {LW_DECISION_TOO_SMALL,
     "Nothing changes. Sharing {index|the iterations} among the cores would not clearly be faster."},
    {LW_DECISION_CANNOT_WRITE,
     "Nothing changes. The loop is safe, but loopwright cannot give it a directive<cause>"},
};

static const wording decisions[] = {
    {LW_DECISION_ON_GPU, "This loop moves to the GPU<threads>. Your own loop stays in the port too, for "
                         "<small>machines with no GPU."},
    {LW_DECISION_STAYS_WITH_DATA,
     "This loop moves to the GPU, though it is no faster there. The loops around it keep {arrays|its data} "
     "on the GPU, and copying back and forth would take longer."},
    {LW_DECISION_INSIDE_REGION,
     "This loop goes to the GPU as a part of the loop on <region>, which is around it."},
    {LW_DECISION_CALLED_FROM_REGION, "This loop goes to the GPU because a ported loop calls {function}. Each "
                                     "thread runs it from start to end, as you wrote it."},
    {LW_DECISION_HOLDS_REGIONS,
     "The CPU keeps counting {index|the steps}, and at each step it hands the loops inside to the GPU."},
    {LW_DECISION_NOT_INDEPENDENT,
     "Nothing changes: running every {index|iteration} at once is not known to give the same results."},
    {LW_DECISION_TOO_SMALL, "Nothing changes. The CPU gets through every {index|iteration} in less time than "
                            "it takes to ask the GPU and get its answer."},
    {LW_DECISION_TRANSFERS_DOMINATE, "Nothing changes. The GPU has its own memory, and copying {arrays|the "
                                     "data} to it and back would take more time than it saves."},
    {LW_DECISION_STARTUP_DOMINATES, "Nothing changes. The GPU needs a moment to get ready, and at this size "
                                    "{function} and the rest of the program would not win that time back."},
    {LW_DECISION_CANNOT_WRITE,
     "Nothing changes. The loop is safe, but loopwright cannot put it into the GPU's language<cause>"},
    {LW_DECISION_NOT_CHOSEN, "Nothing changes, because you picked other loops than this one in {function}."},
    {LW_DECISION_DROPPED,
     "Nothing changes, because this loop in {function}, or one in or around it, was taken out of the port."},
    {LW_DECISION_NEVER_RUNS, "Nothing changes. The program was never seen to reach this loop in {function}, "
                             "so there is no time to save."},
};

static const wording advices[] = {
    {LW_OPTIMISATION_NEIGHBOURS,
     "Particles that are far apart do nothing to each other here, so the port looks only at those nearby. "
     "Your code stays as it is."},
    {LW_OPTIMISATION_PRODUCT,
     "These loops multiply two matrices, so the port hands that to a routine made for it. "
     "Your code stays as it is."},
    {LW_ADVICE_INTERCHANGE,
     "Put the loop over {inner|the other index} outside, and the loop over {index} inside. Each thread then "
     "takes one {inner|of the former}, and goes through {index} in order."},
    {LW_ADVICE_DISTRIBUTION, "Cut the loop in two. The lines that are held up by {name|the order} keep a "
                             "loop to themselves, and the others can run for all {index} at once."},
    {LW_ADVICE_SCALAR_EXPANSION, "Let a quick first loop note in an array what {name|the variable} holds for "
                                 "each {index}. The rest of the work can look it up there, in any order."},
    {LW_ADVICE_ARRAY_EXPANSION, "Copy the old values of {name|the array} first, and read from the copy. Then "
                                "no iteration can spoil what another needs."},
    {LW_ADVICE_FUSION, "The next loop goes over the same elements. Do both loops' work in one, and each "
                       "element is fetched only once."},
    {LW_ADVICE_PEELING, "Just one value of {index} is in the others' way. Run that one by itself, and the "
                        "rest can run at once."},
    {LW_ADVICE_COPY_MEMBERS,
     "The loop copies a whole struct, and so reads a part that it never uses. Copy only the "
     "parts that it needs."},
    {LW_ADVICE_SCAN, "{name|The loop} holds a running total. Totals can be worked out for many blocks at "
                     "once and then joined, which changes only the rounding."},
    {LW_ADVICE_WAVEFRONT, "Go through {name|the grid} diagonal by diagonal. The points on one diagonal do "
                          "not need each other, so they can run at once."},
    {LW_OPTIMISATION_WAVES,
     "The port runs all the points that are ready at once, wave after wave. Your code stays as it is."},
    {LW_OPTIMISATION_PIVOTS,
     "All the steps wait for just one of them, so the port runs that one on its own. Your "
     "code stays as it is."},
    {LW_OPTIMISATION_FISSION, "The port does one line of the loop in a pass of its own, which lets more run "
                              "at once. Your code stays as it is."},
    {LW_OPTIMISATION_STRIPS,
     "The port gives each thread a few rows that lie together, which saves reading them twice."},
    {LW_OPTIMISATION_THIN_WARPS,
     "There may be too little work to fill the GPU, so the port spreads it thinly over all of it."},
    {LW_OPTIMISATION_BINS, "Each group of threads keeps its own tally and hands it in once, so that they "
                           "need not all wait in one line."},
    {LW_OPTIMISATION_TIME_BLOCKS, "The port makes several time steps while it has a piece of the grid at "
                                  "hand, which saves fetching it for each."},
    {LW_OPTIMISATION_TURNING, "The loop reads down the columns of an array, so the port fetches it in "
                              "squares along the rows, which is quicker."},
    {LW_OPTIMISATION_NARROW,
     "Where the rows are short, the port gives each fewer threads, so that none stands idle."},
    {LW_OPTIMISATION_ABREAST,
     "The port has threads side by side work on neighbouring columns, which makes memory quicker to read."},
    {LW_ADVICE_USE_JACOBI, "Writing the new values of {name|the grid} to a second array would let all "
                           "{index} run at once. But that is another numerical method."},
    {LW_ADVICE_COUNTER_RNG, "A generator that makes each random number from {index} alone would need no "
                            "order. But it gives other numbers than {name|yours} does."},
};

/* ---- Filling a wording in ---- */

enum { LONGEST_CODE = 48, MOST_NAMES = 3 };

static void add_slot(lw_page *page, const char *slot, size_t length, bool is_code, GHashTable *pieces)
{
    size_t name_length = MIN(strcspn(slot, "|"), length);
    g_autofree char *name = g_strndup(slot, name_length);
    const char *piece = g_hash_table_lookup(pieces, name);
    if (piece)
        lw_page_span(page, is_code ? LW_STYLE_CODE : LW_STYLE_PLAIN, "%s", piece);
    else if (name_length < length)
        lw_page_span(page, LW_STYLE_PLAIN, "%.*s", (int)(length - name_length - 1), slot + name_length + 1);
}

static void say(lw_page *page, const wording *table, size_t count, const char *id, const char *message,
                GHashTable *pieces)
{
    const char *words = NULL;
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(table[i].id, id))
            words = table[i].words;
    lw_page_say(page, LW_STYLE_PLAIN, "  %s", words ? "" : message);
    while (words && *words) {
        bool is_slot = *words == '{' || *words == '<';
        size_t length = strcspn(words, is_slot ? "}>" : "{<");
        if (is_slot)
            add_slot(page, words + 1, length - 1, *words == '{', pieces);
        else
            lw_page_span(page, LW_STYLE_PLAIN, "%.*s", (int)length, words);
        words += length + is_slot;
    }
}

static void give(GHashTable *pieces, const char *slot, const char *piece)
{
    g_hash_table_insert(pieces, (void *)slot, (void *)piece);
}

/* ---- The user's names ---- */

static const char *index_of(const lw_loop *loop)
{
    lw_plain_header header;
    return loop->index                                 ? loop->index->name
           : lw_read_plain_header(loop->stmt, &header) ? header.index->name
                                                       : NULL;
}

static GHashTable *pieces_of(lw_arena *arena, const lw_loop *loop)
{
    GHashTable *pieces = lw_string_map(arena);
    give(pieces, "function", loop->stmt->function->name);
    give(pieces, "index", index_of(loop));
    return pieces;
}

/* The first line of the source there. */
static const char *code_at(lw_arena *arena, const lw_loop *loop, lw_range at)
{
    lw_range whole = loop->stmt->origin.range;
    if (at.file == whole.file && at.begin == whole.begin)
        return lw_loop_header(arena, loop);
    const char *text = at.file->text + at.begin;
    size_t length = at.end - at.begin, shown = MIN(MIN(length, strcspn(text, "\r\n")), LONGEST_CODE);
    length -= length && text[length - 1] == ';';
    return lw_format(arena, "%.*s%s", (int)MIN(shown, length), text, shown < length ? "..." : "");
}

static const lw_scalar *scalar_named_by(const lw_loop *loop, const lw_reason *reason)
{
    lw_scalar_role role =
        g_str_equal(reason->id, LW_REASON_REDUCTION) ? LW_SCALAR_REDUCTION : LW_SCALAR_PRIVATE;
    LW_EACH(each, loop->scalars)
        if ((*each)->role == role && g_str_has_prefix(reason->message, (*each)->name) &&
            reason->message[strlen((*each)->name)] == ' ')
            return *each;
    return NULL;
}

/* The array, variable or function that a serial loop's reason is about; or null. */
static const char *culprit_of(const lw_loop *loop, const lw_reason *reason)
{
    const lw_witness *witness = reason->witness;
    if (!witness || !witness->first || g_str_equal(reason->id, LW_REASON_CARRIED_SCALAR))
        return witness ? witness->element : NULL;
    LW_EACH(access, loop->accesses)
        if (access->place == witness->first)
            return access->array->name;
    return NULL;
}

static void give_reduction(GHashTable *pieces, const lw_scalar *scalar)
{
    bool is_arithmetic = scalar->combine == LW_COMBINE_SUM || scalar->combine == LW_COMBINE_PRODUCT;
    static const char *const results[] = {
        [LW_COMBINE_SUM] = "a total",
        [LW_COMBINE_PRODUCT] = "a product",
        [LW_COMBINE_MIN] = "the smallest value",
        [LW_COMBINE_MAX] = "the largest value",
        [LW_COMBINE_AND] = "one yes or no",
        [LW_COMBINE_OR] = "one yes or no",
        [LW_COMBINE_BIT_AND] = "one set of bits",
        [LW_COMBINE_BIT_OR] = "one set of bits",
        [LW_COMBINE_BIT_XOR] = "one set of bits",
    };
    give(pieces, "name", scalar->name);
    give(pieces, "result", scalar->key ? "the position of the best value" : results[scalar->combine]);
    if (is_arithmetic && scalar->place && scalar->place->type->kind == LW_TYPE_FLOAT)
        give(pieces, "rounding", " Only the rounding changes.");
}

void lw_say_reason_plainly(lw_page *page, const lw_loop *loop, const lw_reason *reason)
{
    lw_arena *arena = page->arena;
    GHashTable *pieces = pieces_of(arena, loop);
    lw_range at = lw_reason_place(loop, reason);
    bool is_in_file = at.file == loop->stmt->origin.range.file;
    give(pieces, "line",
         lw_format(arena, "line %u%s%s", at.line, is_in_file ? "" : " of ", is_in_file ? "" : at.file->path));
    give(pieces, "code", code_at(arena, loop, at));
    give(pieces, "name", culprit_of(loop, reason));
    if (reason->witness && reason->witness->first && reason->witness->second) {
        give(pieces, "first", lw_expr_text(arena, reason->witness->first));
        give(pieces, "second", lw_expr_text(arena, reason->witness->second));
    }
    const lw_scalar *scalar = scalar_named_by(loop, reason);
    if (scalar)
        give_reduction(pieces, scalar);
    LW_EACH(guard, loop->guards)
        if (guard->first && strstr(reason->message, guard->text)) {
            give(pieces, "one", guard->first->name);
            give(pieces, "other", guard->second ? guard->second->name : NULL);
        }
    say(page, reasons, G_N_ELEMENTS(reasons), reason->id, reason->message, pieces);
}

static const char *array_names(lw_arena *arena, const lw_loop *loop)
{
    lw_strings names = {0};
    LW_EACH(array, loop->arrays)
        if (!(*array)->table && (*array)->role == LW_ARRAY_SHARED)
            LW_PUSH(arena, names, (*array)->name);
    return names.count && names.count <= MOST_NAMES ? lw_join(arena, &names, ", ") : NULL;
}

static const char *threads_text(lw_arena *arena, const lw_region *region)
{
    const lw_kernel *kernel = &region->kernels.items[0];
    if (region->kernels.count > 1)
        return lw_format(arena, ", in %zu parts that run one after another", region->kernels.count);
    if (kernel->mapping == LW_MAPPING_SINGLE)
        return ", where one thread runs it in order";
    if (kernel->stages)
        return ", in stages, each of which runs all the work that is ready at once";
    lw_strings names = {0};
    for (size_t axis = kernel->rank; axis-- > 0;) {
        if (!index_of(kernel->axes[axis].items[0]))
            return NULL;
        LW_PUSH(arena, names, index_of(kernel->axes[axis].items[0]));
    }
    return lw_format(arena, ", where each %s%s gets %s", names.count > 1 ? "combination of " : "",
                     lw_join(arena, &names, " and "),
                     kernel->mapping == LW_MAPPING_TEAMS ? "a team of threads" : "a thread");
}

void lw_say_decision_plainly(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_arena *arena = page->arena;
    const lw_decision *decision = lw_decision_on(plan, loop);
    GHashTable *pieces = pieces_of(arena, loop);
    const char *cause = strstr(decision->message, ": ");
    give(pieces, "small", lw_options_of(plan)->ignores_sizes ? "" : "small sizes and for ");
    give(pieces, "cause", cause ? cause : ".");
    give(pieces, "arrays", array_names(arena, loop));
    if (decision->region) {
        give(pieces, "region", lw_format(arena, "line %u", decision->region->loop->stmt->origin.range.line));
        give(pieces, "threads", threads_text(arena, decision->region));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(thread_decisions) && lw_is_for_threads(plan); i++)
        if (g_str_equal(thread_decisions[i].id, decision->id)) {
            say(page, &thread_decisions[i], 1, decision->id, decision->message, pieces);
            return;
        }
    say(page, decisions, G_N_ELEMENTS(decisions), decision->id, decision->message, pieces);
}

void lw_say_advice_plainly(lw_page *page, const lw_loop *loop, const lw_advice *advice)
{
    GHashTable *pieces = pieces_of(page->arena, loop);
    if (!index_of(loop))
        give(pieces, "index", "the index");
    /* Among several reasons, there is no telling which one the advice is for. */
    if (loop->reasons.count == 1)
        give(pieces, "name", culprit_of(loop, &loop->reasons.items[0]));
    if (loop->children.count == 1)
        give(pieces, "inner", index_of(loop->children.items[0]));
    say(page, advices, G_N_ELEMENTS(advices), advice->id, advice->message, pieces);
}

bool lw_is_safe_advice(const lw_advice *advice)
{
    return advice->replacement && !advice->changes_results && !advice->plugin;
}
