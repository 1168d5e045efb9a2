/* What %plot, %time and a cell's last expression do in the host. */
#include "host.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ELEMENTS = 1 << 27, MOST_TIMERS = 16 };

static struct {
    const char *title;
    int kind;
    long rows, columns, rows_left;
    FILE *file;
    void *row;
} plot;

void lw_cell_plot(const char *title, int kind, long rows, long columns)
{
    if (rows < 1 || columns < 0 || ((kind & LW_IN_ROWS) && !columns))
        lw_cell_stop("%%plot needs sizes above zero: `%%plot ARRAY, COUNT` or `%%plot ARRAY, ROWS, COLUMNS`");
    if (rows > MOST_ELEMENTS / (columns ? columns : 1))
        lw_cell_stop("%%plot takes up to %d elements", MOST_ELEMENTS);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/plot", lw_host_folder);
    if (plot.file)
        fclose(plot.file);
    free(plot.row);
    plot.title = title;
    plot.kind = kind;
    plot.rows = rows;
    plot.columns = columns;
    plot.rows_left = columns ? rows : 1;
    plot.file = fopen(path, "wbe");
    plot.row = calloc((size_t)(columns ? columns : rows), sizeof(double));
    if (!plot.file || !plot.row)
        lw_cell_stop("%%plot has no room for its data, in memory or in %s", lw_host_folder);
    lw_host_wait();
}

static double element(long index)
{
#define READ(type, bits)                                                                                     \
    if ((plot.kind & ~LW_IN_ROWS) == (sizeof(type) | (bits)))                                                \
    return (double)((type *)plot.row)[index]
    READ(double, LW_IS_REAL);
    READ(float, LW_IS_REAL);
    READ(int8_t, 0);
    READ(int16_t, 0);
    READ(int32_t, 0);
    READ(int64_t, 0);
    READ(uint8_t, LW_IS_UNSIGNED);
    READ(uint16_t, LW_IS_UNSIGNED);
    READ(uint32_t, LW_IS_UNSIGNED);
    return (double)((uint64_t *)plot.row)[index];
}

void lw_cell_plot_row(const void *row)
{
    long count = plot.columns ? plot.columns : plot.rows;
    lw_host_copy(plot.row, row, (size_t)count * (plot.kind & LW_SIZE_BITS));
    for (long i = 0; i < count; i++)
        fwrite(&(double){element(i)}, sizeof(double), 1, plot.file);
    if (--plot.rows_left)
        return;
    char rows[24], columns[24];
    snprintf(rows, sizeof rows, "%ld", plot.rows);
    snprintf(columns, sizeof columns, "%ld", plot.columns);
    lw_host_send((const char *[]){"plot", plot.title, rows, columns, NULL});
    lw_host_await_reply();
}

/* A ring, so that a cell that ends between a start and its stop leaves nothing to tidy. */
static struct timespec starts[MOST_TIMERS];
static unsigned timer;

void lw_cell_start_timer(void)
{
    lw_host_wait();
    clock_gettime(CLOCK_MONOTONIC, &starts[++timer % MOST_TIMERS]);
}

void lw_cell_stop_timer(void)
{
    lw_host_wait();
    struct timespec now, start = starts[timer-- % MOST_TIMERS];
    clock_gettime(CLOCK_MONOTONIC, &now);
    double seconds = (double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec);
    if (!lw_host_gives_times)
        puts("Time: not measured, since this ran on the emulation.");
    else if (seconds < 1e-3)
        printf("Time: %.1f us\n", seconds * 1e6);
    else
        printf(seconds < 1 ? "Time: %.2f ms\n" : "Time: %.2f s\n", seconds < 1 ? seconds * 1e3 : seconds);
}

void lw_cell_show_real(long double value, int digits)
{
    printf("%.*Lg\n", digits, value);
}

void lw_cell_show_integer(long long value, int is_unsigned)
{
    printf(is_unsigned ? "%llu\n" : "%lld\n", value);
}

void lw_cell_show_pointer(const volatile void *value, int is_text)
{
    if (is_text && value)
        printf("\"%s\"\n", (const char *)value);
    else
        printf("%p\n", (const void *)value);
}
