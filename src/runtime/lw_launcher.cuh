/* What launchers use in any target, beside lw_launch.h. */
#ifndef LW_LAUNCHER_CUH
#define LW_LAUNCHER_CUH

#include "lw_complex.cuh"
#include "lw_launch.h"

/* ---- Typed forms of lw_launch.h ---- */

/* lw_element_of<T>::get() describes T, or if T is an array, its innermost elements. */
template <class T> struct lw_element_of {
    static constexpr lw_element get()
    {
        return {LW_BYTES, sizeof(T), 0};
    }
};
template <class T> struct lw_element_of<const T> : lw_element_of<T> {
};
template <class T, size_t N> struct lw_element_of<T[N]> : lw_element_of<T> {
};
template <class T, size_t N> struct lw_element_of<const T[N]> : lw_element_of<T> {
};

#define LW_NUMBER(type, kind)                                                                                \
    template <> struct lw_element_of<type> {                                                                 \
        static constexpr lw_element get()                                                                    \
        {                                                                                                    \
            return {kind, sizeof(type), 0};                                                                  \
        }                                                                                                    \
    }
LW_NUMBER(bool, LW_UNSIGNED);
LW_NUMBER(char, (char)-1 < 0 ? LW_SIGNED : LW_UNSIGNED);
LW_NUMBER(signed char, LW_SIGNED);
LW_NUMBER(unsigned char, LW_UNSIGNED);
LW_NUMBER(short, LW_SIGNED);
LW_NUMBER(unsigned short, LW_UNSIGNED);
LW_NUMBER(int, LW_SIGNED);
LW_NUMBER(unsigned, LW_UNSIGNED);
LW_NUMBER(long, LW_SIGNED);
LW_NUMBER(unsigned long, LW_UNSIGNED);
LW_NUMBER(long long, LW_SIGNED);
LW_NUMBER(unsigned long long, LW_UNSIGNED);
LW_NUMBER(float, LW_REAL);
LW_NUMBER(double, LW_REAL);
#undef LW_NUMBER

template <class T> struct lw_element_of<lw_complex<T>> : lw_element_of<T> {
};

/* An lw_field for a member, which may be nested or an array: LW_FIELD(struct body, pos.x). */
#define LW_FIELD(type, member)                                                                               \
    {                                                                                                        \
        "." #member, offsetof(type, member),                                                                 \
            sizeof(((type *)0)->member) / lw_element_of<__typeof__(((type *)0)->member)>::get().size,        \
            lw_element_of<__typeof__(((type *)0)->member)>::get()                                            \
    }

template <class T> lw_element lw_pointee(T *)
{
    return {lw_element_of<T>::get().kind, lw_element_of<T>::get().size, sizeof(T)};
}

inline lw_element lw_pointee(const void *)
{
    return {LW_BYTES, 1, 1};
}

inline lw_element lw_pointee(void *)
{
    return {LW_BYTES, 1, 1};
}

template <class T> lw_data *lw_use(lw_run *run, const char *name, T *base, unsigned use, int class_number)
{
    return lw_use_bytes(run, name, base, lw_pointee((T *)0), use, class_number);
}

/* T is what the rows hold: lw_rows<double>(m_data, "m[]", 0, 8, LW_READ, 2). */
template <class T>
lw_data *lw_rows(lw_data *table, const char *name, long offset, long stride, unsigned use, int class_number)
{
    return lw_rows_bytes(table, name, offset, stride, lw_pointee((T *)0), use, class_number);
}

template <class T> lw_cell *lw_result(lw_run *run, const char *name, T *host)
{
    return lw_result_bytes(run, name, host, {lw_element_of<T>::get().kind, sizeof(T), 0});
}

template <class T> lw_cell *lw_result(lw_run *run, const char *name, lw_complex<T> *host)
{
    return lw_result_bytes(run, name, host, {LW_REAL, sizeof *host, sizeof(T)});
}

template <class T, class U> void lw_final(lw_run *run, const char *name, T *host, U value)
{
    T converted = (T)value;
    lw_final_bytes(run, name, host, &converted, {lw_element_of<T>::get().kind, sizeof(T), 0});
}

/* A load in an entry expression: s->grid->n is lw_peek(run, &lw_peek(run, &s->grid)->n). */
template <class T> T lw_peek(lw_run *run, const T *address)
{
    T value;
    lw_peek_bytes(run, &value, address, sizeof value);
    return value;
}

/* Integer division in an entry expression. */
template <class T> bool lw_can_divide(lw_run *run, T a, T b)
{
    bool overflows = (T)-1 < (T)1 && b == (T)-1 && a == (T)(1ULL << (8 * sizeof(T) - 1));
    if (b == 0 || overflows)
        lw_cannot_evaluate(run);
    return b != 0 && !overflows;
}

/* For a kernel that counts in ints: of the extents of its axes, and of the lengths of rows. A folded axis may
 * have twice the threads that it needs, and those too stay within half of what an int can count. */
inline bool lw_are_short()
{
    return true;
}

template <class... Rest> bool lw_are_short(long length, Rest... rest)
{
    return length <= 500000000 && length >= -500000000 && lw_are_short(rest...);
}

inline long lw_least(long a, long b)
{
    return a < b ? a : b;
}

inline long lw_most(long a, long b)
{
    return a > b ? a : b;
}

template <class T, class U> auto lw_divide(lw_run *run, T a, U b) -> decltype(a / b)
{
    return lw_can_divide<decltype(a / b)>(run, a, b) ? a / b : 0;
}

template <class T, class U> auto lw_remainder(lw_run *run, T a, U b) -> decltype(a % b)
{
    return lw_can_divide<decltype(a % b)>(run, a, b) ? a % b : 0;
}

/* A device address that, like C's void *, converts to whichever pointer the kernel takes. */
struct lw_address {
    void *address;
    template <class T> __host__ __device__ operator T *() const
    {
        return (T *)address;
    }
};

inline lw_address lw_on_device(const lw_data *data)
{
    return {lw_device_base(data)};
}

inline lw_address lw_on_device(const lw_cell *cell)
{
    return {lw_device_cell(cell)};
}

#endif
