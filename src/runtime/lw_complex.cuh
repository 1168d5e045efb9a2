/* C's complex numbers, which CUDA lacks: the same layout, conversions and operators, and the common functions
 * of <complex.h>. Finite results agree with C's but for rounding. Where C recovers an infinity, these may
 * give a NaN. */
#ifndef LW_COMPLEX_CUH
#define LW_COMPLEX_CUH

#define LW_EITHER_SIDE __host__ __device__

template <class T> struct lw_complex {
    T re, im;

    lw_complex() = default;
    LW_EITHER_SIDE constexpr lw_complex(T real, T imaginary = 0) : re(real), im(imaginary)
    {
    }
    template <class U>
    LW_EITHER_SIDE constexpr explicit lw_complex(lw_complex<U> other) : re((T)other.re), im((T)other.im)
    {
    }

    LW_EITHER_SIDE explicit operator bool() const
    {
        return re != 0 || im != 0;
    }

    friend LW_EITHER_SIDE lw_complex operator-(lw_complex a)
    {
        return {-a.re, -a.im};
    }
    friend LW_EITHER_SIDE lw_complex operator~(lw_complex a)
    {
        return {a.re, -a.im};
    }
    friend LW_EITHER_SIDE bool operator==(lw_complex a, lw_complex b)
    {
        return a.re == b.re && a.im == b.im;
    }
    friend LW_EITHER_SIDE bool operator!=(lw_complex a, lw_complex b)
    {
        return !(a == b);
    }

    friend LW_EITHER_SIDE lw_complex operator+(lw_complex a, lw_complex b)
    {
        return {a.re + b.re, a.im + b.im};
    }
    friend LW_EITHER_SIDE lw_complex operator-(lw_complex a, lw_complex b)
    {
        return {a.re - b.re, a.im - b.im};
    }
    friend LW_EITHER_SIDE lw_complex operator*(lw_complex a, lw_complex b)
    {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }

    /* A real operand has no imaginary part, not even a zero, whose sign would matter on a branch cut. */
    friend LW_EITHER_SIDE lw_complex operator+(lw_complex a, T b)
    {
        return {a.re + b, a.im};
    }
    friend LW_EITHER_SIDE lw_complex operator+(T a, lw_complex b)
    {
        return {a + b.re, b.im};
    }
    friend LW_EITHER_SIDE lw_complex operator-(lw_complex a, T b)
    {
        return {a.re - b, a.im};
    }
    friend LW_EITHER_SIDE lw_complex operator-(T a, lw_complex b)
    {
        return {a - b.re, -b.im};
    }
    friend LW_EITHER_SIDE lw_complex operator*(lw_complex a, T b)
    {
        return {a.re * b, a.im * b};
    }
    friend LW_EITHER_SIDE lw_complex operator*(T a, lw_complex b)
    {
        return {a * b.re, a * b.im};
    }
    friend LW_EITHER_SIDE lw_complex operator/(lw_complex a, T b)
    {
        return {a.re / b, a.im / b};
    }

    /* Dividing through by the larger part first keeps its square from overflowing. */
    friend LW_EITHER_SIDE lw_complex operator/(lw_complex a, lw_complex b)
    {
        if (b.im == 0)
            return a / b.re;
        if (fabs(b.re) < fabs(b.im)) {
            T ratio = b.re / b.im;
            return lw_complex(a.re * ratio + a.im, a.im * ratio - a.re) / (b.re * ratio + b.im);
        }
        T ratio = b.im / b.re;
        return lw_complex(a.im * ratio + a.re, a.im - a.re * ratio) / (b.im * ratio + b.re);
    }

    template <class U> LW_EITHER_SIDE lw_complex &operator+=(U other)
    {
        return *this = *this + other;
    }
    template <class U> LW_EITHER_SIDE lw_complex &operator-=(U other)
    {
        return *this = *this - other;
    }
    template <class U> LW_EITHER_SIDE lw_complex &operator*=(U other)
    {
        return *this = *this * other;
    }
    template <class U> LW_EITHER_SIDE lw_complex &operator/=(U other)
    {
        return *this = *this / other;
    }
};

template <class T> LW_EITHER_SIDE T lw_creal(lw_complex<T> z)
{
    return z.re;
}

template <class T> LW_EITHER_SIDE T lw_cimag(lw_complex<T> z)
{
    return z.im;
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_conj(lw_complex<T> z)
{
    return ~z;
}

template <class T> LW_EITHER_SIDE T lw_cabs(lw_complex<T> z)
{
    return hypot(z.re, z.im);
}

template <class T> LW_EITHER_SIDE T lw_carg(lw_complex<T> z)
{
    return atan2(z.im, z.re);
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_cexp(lw_complex<T> z)
{
    return (T)exp(z.re) * lw_complex<T>(cos(z.im), sin(z.im));
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_csin(lw_complex<T> z)
{
    return lw_complex<T>(sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im));
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_ccos(lw_complex<T> z)
{
    return lw_complex<T>(cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im));
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_csqrt(lw_complex<T> z)
{
    T larger = sqrt((lw_cabs(z) + fabs(z.re)) / 2), smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
    return lw_complex<T>(z.re < 0 ? smaller : larger, copysign(z.re < 0 ? larger : smaller, z.im));
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_csinh(lw_complex<T> z)
{
    return lw_complex<T>(sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im));
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_ccosh(lw_complex<T> z)
{
    return lw_complex<T>(cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im));
}

/* Near the unit circle the logarithm of the modulus would lose its digits. */
template <class T> LW_EITHER_SIDE lw_complex<T> lw_clog(lw_complex<T> z)
{
    T size = lw_cabs(z), large = fmax(fabs(z.re), fabs(z.im)), small = fmin(fabs(z.re), fabs(z.im));
    bool is_near_one = size > (T)0.7 && size < (T)1.5;
    return lw_complex<T>(is_near_one ? log1p((large - 1) * (large + 1) + small * small) / 2 : log(size),
                         lw_carg(z));
}

template <class T> LW_EITHER_SIDE lw_complex<T> lw_cpow(lw_complex<T> z, lw_complex<T> power)
{
    if (z.re == 0 && z.im == 0 && power.re > 0)
        return lw_complex<T>(0, 0);
    return lw_cexp(power * lw_clog(z));
}

#undef LW_EITHER_SIDE

#endif
