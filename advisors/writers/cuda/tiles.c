/* The tiles from which the teams of a direct sum read the other particles; see lw_direct_sum.cuh. */
#include "advisors/writers/cuda/methods.h"

#include "ir/print.h"

/* So that a tile fits in a block's shared memory. */
enum { MOST_VALUES_IN_TILE = 8 };

/* Loads that are alike share a place in the tile. */
static lw_exprs tile_formulas(lw_arena *arena, const lw_pairs *pairs)
{
    lw_exprs formulas = {0};
    LW_EACH(load, pairs->loads)
        if (lw_same_type(load->formula->type, pairs->loads.items[0].formula->type) &&
            formulas.count < MOST_VALUES_IN_TILE)
            formulas = lw_with_formula(arena, formulas, load->formula);
    return formulas;
}

static const char *first_other(lw_cu_kernel *kernel)
{
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    return lw_cu_add_parameter(kernel, "long",
                               lw_format(kernel->printer->arena, "%s_start", pairs->other->name),
                               lw_cu_expr(kernel->launcher->printer, pairs->other_first, LW_CU_ASSIGNMENT));
}

/* Returns the name of the function that loads one particle. */
static const char *define_loading(lw_cu_kernel *kernel, const lw_exprs *formulas, const char *number)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    const char *first = first_other(kernel);
    const char *load = lw_cu_block_name(printer, "load");
    size_t names = printer->block_names.count;
    lw_cu_line(printer, "auto %s = [&](long %s) {", load, number);
    lw_cu_declare_index(printer, pairs->other, lw_format(arena, "%s + %s", first, number));
    lw_strings values = {0};
    LW_EACH(formula, *formulas)
        LW_PUSH(arena, values, lw_cu_expr(printer, *formula, LW_CU_ASSIGNMENT));
    lw_cu_line(printer, "return lw_values<%s, %zu>{{%s}};",
               lw_cu_type(printer->source, pairs->loads.items[0].formula->type), values.count,
               lw_join(arena, &values, ", "));
    lw_cu_line(printer, "};");
    printer->block_names.count = names;
    return load;
}

/* Declares a variable, which from now on stands for the loads that have this formula. */
static void name_load(lw_cu_kernel *kernel, const lw_pair_loads *loads, const lw_expr *formula,
                      const char *value)
{
    lw_cu_printer *printer = kernel->printer;
    const char *name =
        lw_cu_block_name(printer, lw_cu_name_from(printer->arena, lw_expr_text(printer->arena, formula)));
    lw_cu_line(printer, "%s %s = %s;", lw_cu_type(printer->source, formula->type), name, value);
    LW_EACH(each, *loads)
        if (lw_same_expr(each->formula, formula))
            g_hash_table_insert(printer->replaced, (void *)each->load, (char *)name);
}

/* The compiler would not move these out of a loop that has waits, or that skips a pair. */
static void load_own_particle(lw_cu_kernel *kernel, const char *trips)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    lw_exprs formulas = {0};
    LW_EACH(load, pairs->own_loads)
        formulas = lw_with_formula(printer->arena, formulas, load->formula);
    LW_EACH(formula, formulas) {
        lw_cu_name_own_particle(kernel);
        name_load(
            kernel, &pairs->own_loads, *formula,
            lw_format(printer->arena, "%s > 0 ? %s : 0", trips, lw_cu_expr(printer, *formula, LW_CU_PREFIX)));
    }
}

/* ---- In GLSL a team is a whole group, and shares its memory with no other. So there is one tile of all the
 * particles, in the device's memory, which a shader of its own fills beforehand. ---- */

static void print_packing(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    const struct lw_cu_pairs *names = kernel->pairs;
    lw_exprs formulas = tile_formulas(printer->arena, pairs);
    const char *nth = lw_cu_block_name(printer, "nth");
    lw_cu_line(printer, "for (long %s = lw_first_x(); %s < %s; %s += lw_step_x()) {", nth, nth,
               names->tile_length, nth);
    lw_cu_declare_index(printer, pairs->other,
                        lw_format(printer->arena, "%s + %s", first_other(kernel), nth));
    for (size_t k = 0; k < formulas.count; k++)
        lw_cu_line(printer, "lw_in_tile(%s, %s, %zu, %zu, %s) = %s;",
                   lw_cu_type(printer->source, formulas.items[k]->type), names->tile, formulas.count, k, nth,
                   lw_cu_expr(printer, formulas.items[k], LW_CU_ASSIGNMENT));
    lw_cu_line(printer, "}");
}

void lw_cu_prepare_packing(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer, *host = kernel->launcher->printer;
    lw_arena *arena = printer->arena;
    if (!lw_uses(kernel->plan, LW_SHARES_TILES) || !printer->source->language)
        return;
    struct lw_cu_pairs *names = kernel->pairs;
    lw_exprs formulas = tile_formulas(arena, lw_cu_pairs_of(kernel));
    size_t value_size = (size_t)lw_cu_pairs_of(kernel)->loads.items[0].formula->type->size;
    const char *outer_cause = printer->cause, *tile = lw_cu_outer_name(host, "tile");
    const char *once = lw_cu_outer_name(host, "once");
    const char *count = lw_cu_evaluate(kernel->launcher, "particles", lw_cu_pairs_of(kernel)->other_count);
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_PAIR_TILES,
                   "This lays each value of all the particles side by side, for the teams to read.");
    names->tile = lw_cu_add_parameter(kernel, "lw_slab", "tile", lw_format(arena, "*%s", tile));
    names->tile_length = lw_cu_add_parameter(kernel, "long", "particles", count);
    names->packing_grid = lw_cu_outer_name(host, "packing");
    lw_cu_define_first_kernel(kernel, "packing",
                              lw_format(arena,
                                        "The other particles of the loop at %s, laid out for its teams.",
                                        kernel->launcher->where),
                              print_packing, NULL);
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "%slw_geometry %s = lw_single(), %s = lw_grid(%s, 1, 1);", printer->cause, once,
                      names->packing_grid, count));
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "%sconst lw_slab *%s = lw_private_bytes(run, %zu * (%s + 63), &%s);",
                      printer->cause, tile, formulas.count * value_size, count, once));
    LW_PUSH(
        arena, kernel->setup,
        lw_format(arena,
                  "%slw_guard_condition(run, lw_are_short(%s), \"there are at most 500 million particles\");",
                  printer->cause, count));
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "%slw_use_shader(run, &%s.shader, &%s);", printer->cause,
                      lw_cu_qualified(host, names->first_kernel), names->packing_grid));
    printer->cause = outer_cause;
}

static void open_packed_tile(lw_cu_kernel *kernel, const char *number, const char *trips)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    lw_exprs formulas = tile_formulas(printer->arena, pairs);
    printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_PAIR_TILES,
                                "Neighbouring members read neighbouring numbers of the tile.");
    load_own_particle(kernel, trips);
    const char *place = lw_cu_block_name(printer, "place");
    lw_cu_line(printer, "for (int %s = lw_member(); %s < int(%s); %s += lw_team_size()) {", place, place,
               trips, place);
    lw_cu_line(printer, "long %s = %s;", number, place);
    for (size_t k = 0; k < formulas.count; k++)
        name_load(kernel, &pairs->loads, formulas.items[k],
                  lw_format(printer->arena, "lw_in_tile(%s, %s, %zu, %zu, %s)",
                            lw_cu_type(printer->source, formulas.items[k]->type), kernel->pairs->tile,
                            formulas.count, k, place));
}

void lw_cu_open_tiles(lw_cu_kernel *kernel, const char *number, const char *trips)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    if (printer->source->language) {
        open_packed_tile(kernel, number, trips);
        return;
    }
    lw_exprs formulas = tile_formulas(arena, pairs);
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_PAIR_TILES,
                   "The block's threads load a tile of particles together, and every team reads it.");
    load_own_particle(kernel, trips);
    const char *load = define_loading(kernel, &formulas, number), *tile = lw_cu_block_name(printer, "tile");
    const char *place = lw_cu_block_name(printer, "place");
    lw_cu_line(printer, "for (auto %s = lw_tiles_of(%s, %s, %s, %s); %s.next();) {", tile, load,
               kernel->axes[0].coordinate, lw_cu_extent(kernel, 0), trips, tile);
    /* With a step that it knows, the compiler works on several pairs at once. */
    const char *step = lw_cu_is_exact_only_if_built_so(kernel) && !kernel->plan->block[0]
                           ? "lw_warp_unless_exact()"
                           : "lw_team_size()";
    lw_cu_line(printer, "#pragma unroll 4");
    lw_cu_line(printer, "for (int %s = lw_member(); %s < %s.length; %s += %s) {", place, place, tile, place,
               step);
    lw_cu_line(printer, "long %s = %s.first + %s;", number, tile, place);
    for (size_t k = 0; k < formulas.count; k++)
        name_load(kernel, &pairs->loads, formulas.items[k],
                  lw_format(arena, "%s.at(%zu, %s)", tile, k, place));
}

void lw_cu_sit_out_tiles(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    if (!lw_uses(kernel->plan, LW_SHARES_TILES) || printer->source->language)
        return;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    const char *trips =
        lw_cu_add_parameter(kernel, "long", lw_format(printer->arena, "%s_trips", pairs->other->name),
                            lw_cu_expr(kernel->launcher->printer, pairs->other_count, LW_CU_ASSIGNMENT));
    lw_cu_line(printer, "%slw_sit_out_tiles(%s, %s);",
               lw_cu_mark(printer, LW_OPTIMISATION_PAIR_TILES,
                          "A team with no particle lets the others pass their waits."),
               lw_cu_extent(kernel, 0), trips);
}
