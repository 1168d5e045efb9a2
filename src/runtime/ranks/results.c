#include "results.h"

#include "run.h"
#include "world.h"

#include <math.h>
#include <string.h>

static char *value_of(const lw_cell *cell)
{
    return cell->run->cell_bytes.items + cell->offset;
}

/* A complex number is two. */
static size_t number_size(const lw_cell *cell)
{
    return cell->element.step ? cell->element.step : cell->element.size;
}

bool lw_holds_nan(const lw_cell *cell)
{
    float single = 0;
    double value = 0;
    if (cell->element.kind == LW_REAL)
        memcpy(number_size(cell) == sizeof single ? (void *)&single : &value, value_of(cell),
               number_size(cell));
    return isnan(single) || isnan(value);
}

void lw_start_cell(lw_cell *cell, lw_combination how)
{
    char *value = value_of(cell);
    if (lw_world.rank == 0 || (how != LW_RANKS_SUM && how != LW_RANKS_PRODUCT && how != LW_RANKS_BIT_XOR))
        return;
    memset(value, 0, cell->element.size);
    if (how != LW_RANKS_PRODUCT)
        return;
    if (cell->element.kind != LW_REAL)
        *value = 1;
    else if (number_size(cell) == sizeof(float))
        memcpy(value, &(float){1}, sizeof(float));
    else
        memcpy(value, &(double){1}, sizeof(double));
}

static MPI_Datatype type_of(const lw_cell *cell)
{
    const MPI_Datatype integers[][2] = {{MPI_UINT8_T, MPI_INT8_T},
                                        {MPI_UINT16_T, MPI_INT16_T},
                                        {MPI_UINT32_T, MPI_INT32_T},
                                        {MPI_UINT64_T, MPI_INT64_T}};
    bool is_single = number_size(cell) == sizeof(float);
    if (cell->element.kind != LW_REAL)
        return integers[__builtin_ctzl(cell->element.size)][cell->element.kind == LW_SIGNED];
    if (cell->element.step)
        return is_single ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
    return is_single ? MPI_FLOAT : MPI_DOUBLE;
}

void lw_combine_cell(lw_cell *cell, lw_combination how)
{
    const MPI_Op operations[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND,
                                 MPI_LOR, MPI_BAND, MPI_BOR, MPI_BXOR};
    /* MPI would make 1 of any other value that is true, even if no iteration has touched it. */
    int is_changed = memcmp(value_of(cell), cell->host, cell->element.size) != 0;
    if (how == LW_RANKS_AND || how == LW_RANKS_OR) {
        lw_combine_all(&is_changed, 1, MPI_INT, MPI_LOR);
        if (!is_changed)
            return;
    }
    lw_combine_all(value_of(cell), 1, type_of(cell), operations[how]);
}
