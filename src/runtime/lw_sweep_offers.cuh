/* How a launcher in any target hands a sweep to lw_sweeps.h. */
#ifndef LW_SWEEP_OFFERS_CUH
#define LW_SWEEP_OFFERS_CUH

#include "lw_sweeps.h"

/* The target's passes for a Point that may follow a Partner: `can_start(sweep)`, `alone()` and `pairing()`.
 */
template <class Partner, class Point> struct lw_passes_of;

template <class Point> const Point &lw_point_in(const void *bytes)
{
    return *(const Point *)bytes;
}

template <class Point> bool lw_is_same_point(const void *a, const void *b)
{
    return lw_point_in<Point>(a).is_same(lw_point_in<Point>(b));
}

/* Hands a sweep over, if it can wait. It may share passes with others of its own loop, or of `Partner`'s. */
template <class Partner, class Point>
bool lw_sweep_later(lw_run *run, const char *where, const char *name, const Point &point, long layers,
                    long rows, long columns, lw_plane from, lw_plane to)
{
    typedef lw_passes_of<Partner, Point> passes;
    lw_sweep sweep = {where,
                      name,
                      passes::alone(),
                      passes::can_start,
                      lw_is_same_point<Point>,
                      {},
                      Point::rank,
                      layers,
                      rows,
                      columns,
                      sizeof(typename Point::value),
                      {},
                      {}};
    if (sizeof point > sizeof sweep.point)
        return false;
    memcpy(sweep.point, (const void *)&point, (size_t)lw_least(sizeof point, sizeof sweep.point));
    const lw_pairing pairings[2] = {lw_passes_of<Point, Point>::pairing(), passes::pairing()};
    return lw_hold_sweep(run, &sweep, from, to, pairings);
}

#endif
