/* Launches the kernels of a neighbour search, in any target. Whoever includes this has defined those. */
#ifndef LW_SEARCH_LAUNCHES_CUH
#define LW_SEARCH_LAUNCHES_CUH

inline lw_geometry lw_grid_for(const lw_search *search)
{
    lw_positions positions = lw_positions_for(search);
    return lw_grid(lw_most(positions.own.count, positions.other.count), 1, 1);
}

static void lw_start_survey(lw_run *run, const char *where, lw_geometry geometry, const lw_point *points,
                            const lw_point *earlier, long count, lw_cells cells, lw_survey *result,
                            lw_partials partials)
{
    LW_LAUNCH(run, where, lw_survey_points, geometry, points, earlier, count, cells, result, partials);
}

static void lw_start_sorting(lw_run *run, const char *where, lw_crowd crowd, lw_cells cells,
                             lw_sorted_crowd sorted)
{
    long count = (long)cells.counts[0] * cells.counts[1] * cells.counts[2];
    lw_geometry for_points = lw_grid(crowd.count, 1, 1), for_cells = lw_grid(count, 1, 1);
    LW_LAUNCH(run, where, lw_count_in_cells, for_points, crowd, cells, sorted.parts);
    LW_LAUNCH(run, where, lw_place_cells, for_cells, sorted.parts, count);
    LW_LAUNCH(run, where, lw_fill_cells, for_points, crowd, cells, sorted);
}

static void lw_start_listing(lw_run *run, const char *where, lw_geometry geometry, lw_crowd centres,
                             lw_sorted_crowd around, lw_cells cells, lw_neighbours neighbours, bool of_other,
                             lw_tally *result, lw_partials partials)
{
    LW_LAUNCH(run, where, lw_list_neighbours, geometry, centres, around, cells, neighbours, of_other, result,
              partials);
}

/* The lists last until lw_end_search. There are none if the direct sum is to run. */
static inline lw_neighbours lw_find_neighbours(lw_search *search)
{
    static const lw_search_kernels kernels = {lw_start_survey, lw_start_sorting, lw_start_listing};
    return lw_finish_lists(search, &kernels);
}

#endif
