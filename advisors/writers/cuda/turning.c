/* A grid whose blocks fetch some of their loads as tiles, and read them turned; see lw_turning.cuh. */
#include "advisors/writers/cuda/kernel.h"

#include "analyses/memory/turning.h"

typedef struct {
    const char *tile;
    const lw_var *element;
} turned;

static void check_unwritten(const lw_cu_kernel *kernel, const lw_array *array)
{
    LW_EACH(other, kernel->loop->arrays)
        if ((*other)->is_written && !lw_cu_are_kept_apart(kernel->launcher, array, *other))
            lw_cu_refuse(kernel->printer->source, "%s may change under the name %s after its tile is fetched",
                         array->name, (*other)->name);
}

static turned fetch_tile(lw_cu_kernel *kernel, const lw_turned_load *load, const char *square)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const char *stem = lw_cu_name_from(arena, load->array->name),
               *type = lw_cu_type(printer->source, load->type);
    check_unwritten(kernel, load->array);
    const char *first = lw_cu_evaluate(kernel->launcher, lw_format(arena, "%s_first", stem), load->first);
    const char *step = lw_cu_evaluate(kernel->launcher, lw_format(arena, "%s_step", stem), load->step);
    const char *lines = lw_cu_add_parameter(
        kernel, "lw_lines", lw_format(arena, "%s_lines", stem),
        lw_format(arena, "lw_lines_in(%s, %s, %s)", lw_cu_send_to_device(kernel, load->array), first, step));
    turned names = {lw_cu_outer_name(printer, lw_format(arena, "%s_tile", stem)),
                    lw_cu_add_helper(printer, type, lw_format(arena, "%s_turned", stem))};
    lw_cu_prologue_line(printer, lw_format(arena, "__shared__ lw_turned_tile<%s> %s;", type, names.tile));
    lw_cu_line(printer, "%s.fetch(%s, %s);", names.tile, square, lines);
    LW_EACH(place, load->places)
        lw_cu_add_detour(printer, *place, names.element, "");
    return names;
}

void lw_cu_open_squares(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    const char *x = kernel->axes[0].coordinate, *y = kernel->axes[1].coordinate;
    const char *width = lw_cu_extent(kernel, 0), *height = lw_cu_extent(kernel, 1);
    const char *square = lw_cu_outer_name(printer, "square"), *row = lw_cu_outer_name(printer, "nth_row");
    printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_TURNING,
                                "A block takes a square of the grid, and first fetches along their rows the "
                                "elements that its threads need down the columns.");
    lw_cu_line(printer, "for (lw_square %s(%s, %s); %s.is_in_grid(); %s.advance()) {", square, width, height,
               square, square);
    LW_VEC(turned) tiles = {0};
    LW_EACH(load, kernel->plan->turning->loads)
        LW_PUSH(printer->arena, tiles, fetch_tile(kernel, load, square));
    lw_cu_line(printer, "__syncthreads();");
    lw_cu_line(printer, "#pragma unroll");
    lw_cu_line(printer, "for (int %s = 0; %s < LW_SQUARE_SIDE; %s += LW_SQUARE_WARPS) {", row, row, row);
    lw_cu_line(printer, "long %s = %s.x + threadIdx.x, %s = %s.y + threadIdx.y + %s;", x, square, y, square,
               row);
    lw_cu_line(printer, "if (%s >= %s || %s >= %s)", x, width, y, height);
    lw_cu_line(printer, "    continue;");
    LW_EACH(each, tiles)
        lw_cu_line(printer, "%s %s = %s.turned(%s);", each->element->type->name, each->element->name,
                   each->tile, row);
}
