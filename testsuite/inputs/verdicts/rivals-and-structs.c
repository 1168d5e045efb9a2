/* Extremes joined by `else`, and structs that are summed through functions. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { double x, y, z; } vec;
typedef struct { vec moment; long count; } tally;
typedef struct { double sum, low, high; } stats;

static void extremes(int n, const double *a, double first_low, double first_high)
{
    double low = first_low, high = first_high;
    for (int i = 0; i < n; i++) /* expect: guarded */
        if (a[i] < low)
            low = a[i];
        else if (a[i] > high)
            high = a[i];
    printf("%g %g\n", low, high);

    int at_low = -1, at_high = -1;
    low = high = 40;
    for (int i = 0; i < n; i++) { /* expect: reduction */
        double x = a[i];
        if (x > high) {
            high = x;
            at_high = i;
        } else if (x <= low) {
            low = x;
            at_low = i;
        }
    }
    printf("%g %d %g %d\n", low, at_low, high, at_high);

    at_low = at_high = 0;
    for (int i = 1; i < n; i++) /* expect: guarded */
        if (a[i] < a[at_low])
            at_low = i;
        else if (a[i] > a[at_high])
            at_high = i;
    printf("%d %d\n", at_low, at_high);

    low = DBL_MAX, high = -DBL_MAX;
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        if (a[i] < low)
            low = a[i];
        else if (a[i] > high)
            high = a[i];
    printf("%g %g\n", low, high);

    low = high = 40;
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        if (a[i] < low)
            low = a[i];
        else if (a[n - 1 - i] > high)
            high = a[n - 1 - i];
    printf("%g %g\n", low, high);

    low = high = 40;
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        if (a[i] <= low)
            low = a[i];
        else if (a[i] >= high)
            high = a[i], at_high = i;
    printf("%g %g %d\n", low, high, at_high);

    low = 40;
    for (int i = 0; i < n; i++) { /* expect: unknown|serial */
        high = -5;
        if (a[i] < low)
            low = a[i];
        else if (a[i] > high)
            high = a[i];
    }
    printf("%g %g\n", low, high);
}

/* Only the outer loop can be shared: a team would need each row's extremes to start in order. */
static void rows(int n, const double *restrict a, double *restrict spread)
{
    for (int row = 0; row < 3; row++) { /* expect: parallel */
        double low = 200 - row, high = -row;
        for (int i = 0; i < n; i++) /* expect: guarded */
            if (a[i] < low)
                low = a[i];
            else if (a[i] > high)
                high = a[i];
        spread[row] = high - low;
    }
}

static void note(stats *s, double x)
{
    s->sum += x;
    if (x < s->low)
        s->low = x;
    else if (x > s->high)
        s->high = x;
}

static void in_memory(int n, const double *a, stats s)
{
    stats other = s;
    for (int i = 0; i < n; i++) /* expect: guarded */
        note(&s, a[i]);
    for (int i = 0; i < n; i++) /* expect: guarded */
        if (a[i] < other.low)
            other.low = a[i];
        else if (a[i] > other.high)
            other.high = a[i];
    printf("%g %g %g %g %g\n", s.sum, s.low, s.high, other.low, other.high);
}

static vec make(double x, double y, double z) { return (vec){x, y, z}; }
static vec plus(vec a, vec b) { return make(a.x + b.x, a.y + b.y, a.z + b.z); }
static vec minus(vec a, vec b) { vec r; r.x = a.x - b.x; r.y = a.y - b.y; r.z = a.z - b.z; return r; }
static vec times(vec a, double s) { vec r = {a.x * s, a.y * s, a.z * s}; return r; }
static vec turned(vec a, vec b) { return make(a.y + b.x, a.x + b.y, a.z + b.z); }
static vec leaky(vec a, vec b) { a.x += b.x; a.y += a.x; return a; }
static tally counted(tally t, vec v) { t.moment = plus(v, t.moment); t.count += 1; return t; }
static void add(vec *r, const vec *a, const vec *b) { r->x = a->x + b->x; r->y = a->y + b->y; r->z = a->z + b->z; }
static void show(vec v) { printf("%g %g %g\n", v.x, v.y, v.z); }

static void structs(int n, const vec *restrict v, vec *restrict out)
{
    vec t = {1, 2, 3};
    tally all = {{4, 5, 6}, 7};
    for (int i = 0; i < n; i++) /* expect: reduction */
        t = plus(t, times(v[i], 2));
    show(t);
    for (int i = 0; i < n; i++) { /* expect: reduction */
        if (v[i].x > 20)
            all = counted(all, v[i]);
        t = minus(t, v[i]);
    }
    show(t);
    show(all.moment);
    printf("%ld\n", all.count);
    for (int i = 0; i < n; i++) /* expect: reduction */
        add(&t, &t, &v[i]);
    show(t);
    for (int i = 0; i < n; i++) { /* expect: parallel */
        vec pull = {0, 0, 0};
        for (int j = 0; j < n; j++) /* expect: reduction */
            pull = plus(pull, minus(v[j], v[i]));
        out[i] = pull;
    }
    for (int i = 0; i < n; i++) /* expect: reduction */
        for (int j = 0; j < 5; j++) /* expect: reduction */
            t = plus(t, times(out[i], j));
    show(t);

    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        t = minus(v[i], t);
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        t = turned(t, v[i]);
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        t = leaky(t, v[i]);
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        t = plus(times(t, 0.5), v[i]);
    for (int i = 0; i < n; i++) /* expect: unknown|serial */
        t = plus(t, make(t.y, 0, v[i].z));
    for (int i = 0; i < n; i++) { /* expect: unknown|serial */
        t = plus(t, v[i]);
        out[i] = t;
    }
    for (int i = 0; i < n; i++) { /* expect: unknown|serial */
        add(&t, &t, &v[i]);
        add(&out[i], &v[i], &v[i]);
    }
    show(t);
    show(out[n / 2]);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 300;
    double *a = calloc(n + 1, sizeof *a), spread[3];
    vec *v = calloc(n + 1, sizeof *v), *out = calloc(n + 1, sizeof *out);
    for (int i = 0; i < n; i++) { /* expect: parallel */
        a[i] = i ? (i * 37) % 101 : 150; /* the first is the largest, so starts out of order lose it */
        v[i] = make(i % 53, i % 7, -(i % 5));
    }
    extremes(n, a, 50, 50);
    extremes(n, a, 1000, -1000);
    rows(n, a, spread);
    printf("%g %g %g\n", spread[0], spread[1], spread[2]);
    in_memory(n, a, (stats){1, 50, 60});
    in_memory(n, a, (stats){1, 1000, -1000});
    structs(n, v, out);
    return 0;
}
