/* What each unit of a cell starts with: the host's services, and the macros that the engine writes. */
#ifndef LW_CELL_H
#define LW_CELL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of a CUDA unit. Each function gives null, or CUDA's message. */
typedef struct {
    const char *(*wait)(void);
    const char *(*take_error)(void);
    const char *(*copy)(void *to, const void *from, size_t size); /* either may be on the device */
} lw_cell_device;

/* A result other than 0 ends the cell. */
void lw_cell_step(int serial, int (*step)(void));
void lw_cell_main(void);
__attribute__((noreturn, format(printf, 1, 2))) void lw_cell_stop(const char *format, ...);
void lw_cell_variable(const void *bytes, size_t size);
/* Before a cell, gives a device variable the value that its copy in an earlier library had. After it, saves
 * that. */
void lw_cell_symbol(const char *key, void *address, size_t size);

/* An element's kind is its size, and these. */
enum { LW_SIZE_BITS = 15, LW_IS_REAL = 16, LW_IS_UNSIGNED = 32, LW_IN_ROWS = 64 };
/* `columns` is 0 for a line. Then comes each row, or the line. */
void lw_cell_plot(const char *title, int kind, long rows, long columns);
void lw_cell_plot_row(const void *row);
void lw_cell_start_timer(void);
void lw_cell_stop_timer(void);
void lw_cell_show_real(long double value, int digits);
void lw_cell_show_integer(long long value, int is_unsigned);
void lw_cell_show_pointer(const volatile void *value, int is_text);

#ifdef __cplusplus
}
#endif

#define LW_STEP(serial) static int lw_step_##serial(void)
#define LW_STORAGE(serial, name)                                                                             \
    __attribute__((aligned(64))) char lw_bytes_##serial[sizeof(struct lw_box_##serial)] __asm__(name)
#define LW_STORE(serial) __builtin_memcpy(lw_bytes_##serial, (const void *)&lw_value, sizeof lw_value)
#define LW_TIME_START() lw_cell_start_timer()
#define LW_TIME_STOP() lw_cell_stop_timer()

#ifdef __cplusplus
#include "lw_cell.cuh"
#else

#define LW_ENTRY(name) void name(void)

#define LW_KINDS(type, bits)                                                                                 \
    type:                                                                                                    \
    sizeof(type) | (bits), type * : sizeof(type) | (bits) | LW_IN_ROWS,                                      \
        const type * : sizeof(type) | (bits) | LW_IN_ROWS
#define LW_KIND(x)                                                                                           \
    (int)_Generic(x, LW_KINDS(double, LW_IS_REAL), LW_KINDS(float, LW_IS_REAL), LW_KINDS(char, 0),           \
                  LW_KINDS(signed char, 0), LW_KINDS(short, 0), LW_KINDS(int, 0), LW_KINDS(long, 0),         \
                  LW_KINDS(long long, 0), LW_KINDS(_Bool, LW_IS_UNSIGNED),                                   \
                  LW_KINDS(unsigned char, LW_IS_UNSIGNED), LW_KINDS(unsigned short, LW_IS_UNSIGNED),         \
                  LW_KINDS(unsigned, LW_IS_UNSIGNED), LW_KINDS(unsigned long, LW_IS_UNSIGNED),               \
                  LW_KINDS(unsigned long long, LW_IS_UNSIGNED))
#define LW_IS_ARRAY(x) (!__builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, (x))))
#define LW_ARRAY_BYTES(x) (LW_IS_ARRAY(x) ? (long)sizeof(x) : 0)
#define LW_LENGTH(p) (LW_ARRAY_BYTES(p) / (long)sizeof(p)[0])
#define LW_PLOT(title, p, rows, columns)                                                                     \
    do {                                                                                                     \
        const int lw_plotted = LW_KIND((p)[0]);                                                              \
        const long lw_rows = (rows), lw_given = (columns);                                                   \
        const long lw_columns = lw_given ? lw_given : LW_ARRAY_BYTES((p)[0]) / (lw_plotted & LW_SIZE_BITS);  \
        lw_cell_plot(title, lw_plotted, lw_rows, lw_columns);                                                \
        for (long lw_row = 0; lw_row < (lw_columns ? lw_rows : 1); lw_row++)                                 \
            lw_cell_plot_row(lw_plotted &LW_IN_ROWS ? (const void *)(size_t)(p)[lw_row]                      \
                                                    : (const void *)((p) + lw_row * lw_columns));            \
    } while (0)

static inline void lw_show_float(float x)
{
    lw_cell_show_real(x, 7);
}

static inline void lw_show_double(long double x)
{
    lw_cell_show_real(x, 15);
}

static inline void lw_show_signed(long long x)
{
    lw_cell_show_integer(x, 0);
}

static inline void lw_show_unsigned(unsigned long long x)
{
    lw_cell_show_integer((long long)x, 1);
}

static inline void lw_show_text(const char *x)
{
    lw_cell_show_pointer(x, 1);
}

static inline void lw_show_address(const volatile void *x)
{
    lw_cell_show_pointer(x, 0);
}

static inline void lw_show_nothing(int x)
{
    (void)x;
}

#define LW_IS_VOID(x) __builtin_types_compatible_p(__typeof__(x), void)
#define LW_SHOWN(x) __builtin_choose_expr(LW_IS_VOID(x), ((void)(x), 0), (x))
#define LW_SHOW(...)                                                                                         \
    __builtin_choose_expr(LW_IS_VOID((__VA_ARGS__)), lw_show_nothing,                                        \
        _Generic(LW_SHOWN((__VA_ARGS__)), float: lw_show_float, double: lw_show_double,                      \
            long double: lw_show_double, unsigned long: lw_show_unsigned, unsigned long long: lw_show_unsigned, \
            char *: lw_show_text, const char *: lw_show_text,                                                \
            default: __builtin_choose_expr(__builtin_classify_type(LW_SHOWN((__VA_ARGS__))) == 5,            \
                                           lw_show_address, lw_show_signed)))(LW_SHOWN((__VA_ARGS__)))

#endif
#endif
