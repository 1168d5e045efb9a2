/* The part of lw_cell.h for CUDA units, both under nvcc and on the emulation. */
#ifndef LW_CELL_CUH
#define LW_CELL_CUH

#include <cuda_runtime.h>
#include <exception>
#include <new>
#include <type_traits>

/* For the declarations of C cells. */
#define restrict __restrict__
#define _Bool bool

#define LW_ENTRY(name) extern "C" void name(void)

template <int (*step)(void)> static int lw_guarded(void)
{
    try {
        return step();
    } catch (const std::exception &thrown) {
        lw_cell_stop("nothing caught an exception: %s", thrown.what());
    } catch (...) {
        lw_cell_stop("nothing caught an exception");
    }
}
#define lw_cell_step(serial, step) lw_cell_step(serial, lw_guarded<step>)

static inline const char *lw_message_of(cudaError_t status)
{
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

static inline const char *lw_wait(void)
{
    return lw_message_of(cudaDeviceSynchronize());
}

static inline const char *lw_take_error(void)
{
    return lw_message_of(cudaGetLastError());
}

static inline const char *lw_copy(void *to, const void *from, size_t size)
{
    return lw_message_of(cudaMemcpy(to, from, size, cudaMemcpyDefault));
}

#define LW_DEVICE_ENTRY                                                                                      \
    extern "C" void lw_cell_find_device(lw_cell_device *lw_device)                                           \
    {                                                                                                        \
        *lw_device = lw_cell_device{lw_wait, lw_take_error, lw_copy};                                        \
    }

#define lw_keep_symbol(key, symbol)                                                                          \
    {                                                                                                        \
        void *lw_address = nullptr;                                                                          \
        if (const char *lw_why = lw_message_of(cudaGetSymbolAddress(&lw_address, symbol)))                   \
            lw_cell_stop("the device variable %s cannot be reached: %s", #symbol, lw_why);                   \
        lw_cell_symbol(key, lw_address, sizeof(symbol));                                                     \
    }

/* ---- Plots and values ---- */

template <class T> constexpr int lw_kind_of()
{
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "%plot takes an array of numbers");
    return (int)sizeof(T) | (std::is_floating_point_v<T> ? LW_IS_REAL
                             : std::is_unsigned_v<T>     ? LW_IS_UNSIGNED
                                                         : 0);
}

template <class T> long lw_length_of(const T &array)
{
    if constexpr (std::is_class_v<T>)
        return (long)array.size();
    else
        return (long)std::extent_v<T>;
}

template <class T> void lw_plot(const char *title, const T &array, long rows, long columns)
{
    using element = std::decay_t<decltype(array[0])>;
    if constexpr (std::is_arithmetic_v<element>) {
        lw_cell_plot(title, lw_kind_of<element>(), rows, columns);
        for (long row = 0; row < (columns ? rows : 1); row++)
            lw_cell_plot_row(&array[row * columns]);
    } else {
        columns = columns ? columns : lw_length_of(array[0]);
        lw_cell_plot(title, lw_kind_of<std::decay_t<decltype(array[0][0])>>() | LW_IN_ROWS, rows, columns);
        for (long row = 0; row < rows; row++)
            lw_cell_plot_row(&array[row][0]);
    }
}
#define LW_LENGTH(p) lw_length_of(p)
#define LW_PLOT lw_plot

template <class T> void lw_show_value(T value)
{
    static_assert(std::is_scalar_v<T>,
                  "only a number, a text or a pointer can be shown; end the line with ;");
    if constexpr (std::is_floating_point_v<T>)
        lw_cell_show_real(value, sizeof value == sizeof(float) ? 7 : 15);
    else if constexpr (std::is_pointer_v<T>)
        lw_cell_show_pointer(value, std::is_convertible_v<T, const char *>);
    else
        lw_cell_show_integer((long long)value, std::is_unsigned_v<T>);
}

template <class F> void lw_show(F evaluate)
{
    if constexpr (std::is_void_v<decltype(evaluate())>)
        evaluate();
    else
        lw_show_value(evaluate());
}
#define LW_SHOW(...) lw_show([] { return __VA_ARGS__; })

#endif
