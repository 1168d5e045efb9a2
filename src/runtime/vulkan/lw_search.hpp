/* What a file of launchers with a neighbour search includes: the shaders lw_*.comp, in place of the kernels
 * of lw_search.cuh. */
#ifndef LW_SEARCH_HPP
#define LW_SEARCH_HPP

extern "C" {
#include "../device.h"
}

static const unsigned lw_code_of_lw_count_in_cells[] = {
#include "lw_count_in_cells.comp.spv"
};
static const unsigned lw_code_of_lw_fill_cells[] = {
#include "lw_fill_cells.comp.spv"
};
static const unsigned lw_code_of_lw_list_neighbours[] = {
#include "lw_list_neighbours.comp.spv"
};
static const unsigned lw_code_of_lw_place_cells[] = {
#include "lw_place_cells.comp.spv"
};
static const unsigned lw_code_of_lw_survey_points[] = {
#include "lw_survey_points.comp.spv"
};

#define LW_SHADER(name)                                                                                      \
    {                                                                                                        \
        {                                                                                                    \
            {                                                                                                \
                LW_CODE(lw_code_of_##name)                                                                   \
            }                                                                                                \
        }                                                                                                    \
    }
static lw_kernel<const void *, const void *, long, lw_cells, void *, lw_partials> lw_survey_points =
    LW_SHADER(lw_survey_points);
static lw_kernel<lw_crowd, lw_cells, void *> lw_count_in_cells = LW_SHADER(lw_count_in_cells);
static lw_kernel<void *, long> lw_place_cells = LW_SHADER(lw_place_cells);
static lw_kernel<lw_crowd, lw_cells, lw_sorted_crowd> lw_fill_cells = LW_SHADER(lw_fill_cells);
static lw_kernel<lw_crowd, lw_sorted_crowd, lw_cells, lw_neighbours, int, void *, lw_partials> lw_listing =
    LW_SHADER(lw_list_neighbours);
#undef LW_SHADER

/* Lists outlast their run, so those that a device has left unfinished are marked as missing. */
static struct {
    void start(const lw_geometry &geometry, lw_crowd centres, lw_sorted_crowd around, lw_cells cells,
               lw_neighbours neighbours, bool of_other, lw_tally *result, lw_partials partials)
    {
        lw_listing.start(geometry, centres, around, cells, neighbours, of_other, result, partials);
        if (!lw_was_cut_short())
            return;
        lw_device_fill((char *)(of_other ? neighbours.of_other : neighbours.of_own).lengths, 0xff,
                       (size_t)centres.count * sizeof(int));
        lw_device_fill((char *)result, 0, sizeof *result);
    }
} lw_list_neighbours;

/* The search works in doubles. Without those a loop in floats still has its direct sum. */
static inline bool lw_can_search(lw_shader *positions)
{
    return lw_can_run(positions) && lw_can_run(&lw_survey_points.shader) &&
           lw_can_run(&lw_count_in_cells.shader) && lw_can_run(&lw_place_cells.shader) &&
           lw_can_run(&lw_fill_cells.shader) && lw_can_run(&lw_listing.shader);
}

#include "../lw_search_launches.cuh"

#endif
