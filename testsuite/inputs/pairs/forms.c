/* Pair loops with a cut-off in many forms, and near misses. The labels are model-labelled.
 *
 *     forms PARTICLES LAYOUT CUT_OFF STEPS
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SQUARE(v) ((v) * (v))
enum { MOST = 2000, MOST_LISTED = 8 };

typedef struct {
    double x, y, z;
} vector;
struct particle {
    vector at, force;
    int kind;
};
struct system {
    int n;
    double box[3], cut_off, energy;
    struct particle *particles;
};

static int n, heavy = -1;
static double box, half, cut_off;
static double x[MOST], y[MOST], z[MOST], f[MOST], g[MOST], at[MOST][3], flat[3 * MOST], forces[3 * MOST];
static double mass[MOST], size[MOST], reaches[3][3];
static float u[MOST], v[MOST];
static int count[MOST], listed[MOST][MOST_LISTED], kind[MOST];
static double **rows;
static struct system all;

static vector difference(vector a, vector b)
{
    vector d = {a.x - b.x, a.y - b.y, a.z - b.z};
    return d;
}

static double nearest(double d, double side)
{
    if (d > 0.5 * side)
        return d - side;
    if (d < -0.5 * side)
        return d + side;
    return d;
}

static double squared_distance(const double *a, const double *b, int rank, double *d)
{
    double sum = 0;
    for (int k = 0; k < rank; k++) {
        d[k] = a[k] - b[k];
        sum += d[k] * d[k];
    }
    return sum;
}

static void report(const char *name)
{
    double sum = 0;
    long total = 0;
    for (int i = 0; i < n; i++) {
        sum += (i % 7 + 1) * (f[i] + 2 * g[i] + forces[3 * i] + 3 * forces[3 * i + 2] + all.particles[i].force.x);
        total += (i % 5 + 1L) * count[i] + (count[i] ? listed[i][0] + 3 * listed[i][MOST_LISTED - 1] : 0);
        f[i] = g[i] = forces[3 * i] = forces[3 * i + 2] = all.particles[i].force.x = count[i] = 0;
        if (isnan(sum))
            printf("%d ", i), sum = 0;
    }
    printf("%s %.17e %ld\n", name, sum, total);
}

static void open_space(void)
{
    for (int i = 0; i < n; i++) { /* neighbours */
        double sum = 0, xi = x[i], yi = y[i];
        for (int j = 0; j < n; j++) {
            double dx = xi - x[j], dy = y[j] - yi, r2 = dx * dx + dy * dy;
            if (j == i || r2 > cut_off * cut_off)
                continue;
            sum += dx / (1 + r2);
            count[i]++;
        }
        f[i] = sum;
    }
    report("skipping");

    int i, j;
    double r;
    for (i = 1; i < n; i++) /* neighbours */
        for (j = 0; j < i; j++) {
            r = sqrt(pow(x[i] - x[j], 2) + SQUARE(y[i] - y[j]) + pow(z[j] - z[i], 2.0));
            if (cut_off >= r) {
                count[i]++, count[j]++;
                f[i] += r;
            } else if (r < 1.25 * cut_off) {
                g[j] += 1;
            }
        }
    report("earlier, with two limits");

    for (size_t a = 0; a < (size_t)n; a++) /* neighbours, gathered */
        for (size_t b = a + 1; b < (size_t)n; b++) {
            double d[3], r2 = squared_distance(&flat[3 * a], &flat[3 * b], 3, d);
            if (!(r2 <= SQUARE(cut_off)))
                continue;
            for (int k = 0; k < 3; k++) {
                forces[3 * a + k] += d[k];
                forces[3 * b + k] -= d[k];
            }
        }
    report("a function over coordinates");

    for (i = 0; i < n; i++) { /* neighbours */
        int length = 0;
        for (j = 0; j < n; j++)
            if (i != j && hypot(rows[i][0] - rows[j][0], rows[i][1] - rows[j][1]) < cut_off && length < MOST_LISTED)
                listed[i][length++] = j;
        count[i] = length;
    }
    report("the first few, in order");

    for (i = 0; i < n / 2; i++) /* neighbours */
        for (j = 3; j < n; j++)
            if (kind[i] != kind[j] && fabs(i * 0.25 - z[j]) < cut_off)
                count[i] += j;
    report("grid points, and a condition");
}

static void periodic_boxes(struct system *s)
{
    for (int i = 0; i < s->n - 1; i++) /* neighbours, gathered */
        for (int j = i + 1; j < s->n; j++) {
            struct particle *a = &s->particles[i], *b = &s->particles[j];
            vector d = difference(a->at, b->at);
            d.x = nearest(d.x, s->box[0]);
            d.y = nearest(d.y, s->box[1]);
            double r2 = d.x * d.x + d.y * d.y + d.z * d.z;
            if (r2 < s->cut_off * s->cut_off) {
                s->particles[i].force.x += d.x;
                s->particles[j].force.x -= d.x;
                s->energy += r2;
            }
        }
    printf("%.17e ", s->energy);
    report("a slab of structs");

    double inverse = 1 / box, d[3];
    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double r2 = 1e-3;
            for (int k = 0; k < 3; k++) {
                d[k] = at[j][k] - at[i][k];
                d[k] -= box * floor(d[k] * inverse + 0.5);
                r2 += d[k] * d[k];
            }
            double reach = kind[i] == kind[j] ? 0.5 * cut_off : cut_off;
            if (r2 >= reach * reach)
                continue;
            f[i] += d[0] * d[1] / r2;
            count[i]++;
        }
    report("rounding, softened, with two cut-offs");

    float side = (float)box, reach = (float)cut_off;
    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            float du = fabsf(u[i] - u[j]), dv = remainderf(v[i] - v[j], side);
            du = du > side / 2 ? side - du : du;
            if (du > reach)
                continue;
            if (sqrtf(du * du + dv * dv) <= reach)
                count[i]++;
        }
    report("floats");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double dx = at[i][2] - at[j][2], dy = at[i][1] - at[j][1];
            while (dx > half)
                dx -= box;
            while (dx < -half)
                dx += box;
            dy -= box * ((dy > half) - (dy < -half));
            if (dx * dx + dy * dy <= SQUARE(reaches[kind[i]][kind[j]]))
                count[i]++;
        }
    report("wrapping loops, and a table of cut-offs");
}

static double spline(double r, double h)
{
    double q = r / h;
    if (q >= 2)
        return 0;
    return q < 1 ? 1 - 1.5 * q * q + 0.75 * q * q * q : 0.25 * pow(2 - q, 3);
}

static int touch(const vector *a, const vector *b, double h)
{
    if (h * h - (SQUARE(a->x - b->x) + SQUARE(a->y - b->y)) > 0)
        return 1;
    return 0;
}

static void push(double *force, double by)
{
    *force += by;
}

static int p, q;

static void smooth_particles(void)
{
    for (p = 0; p < n; p++) /* neighbours, in teams */
        for (q = 0; q < n; q++)
            f[p] = f[p] + mass[q] * spline(hypot(x[p] - x[q], y[p] - y[q]), 0.5 * (size[p] + size[q]));
    report("a kernel that is zero beyond its support");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = i + 1; j < n; j++)
            if (touch(&all.particles[i].at, &(all.particles + j)->at, size[i] + size[j]))
                push(&all.particles[j].force.x, 1);
    report("discs, with a test and an update in functions");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < i; j++) {
            double dx = x[i] / box - x[j] / box, dy = y[i] / box - y[j] / box, pull = 0;
            dx = (dx - rint(dx)) * box;
            dy = (dy - rint(dy)) * box;
            double r2 = dx * dx + dy * dy;
            if (r2 - cut_off * cut_off <= 0)
                pull = 1 / (1 + r2);
            f[i] += pull * (z[i] - z[j]);
            count[j] += r2 < cut_off * cut_off;
        }
    report("scaled coordinates, and a force that is left at zero");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            if (SQUARE(y[i] - y[j]) + SQUARE(x[i] - x[j]) >= cut_off * cut_off)
                f[i] += fmax(0, cut_off - sqrt(SQUARE(y[i] - y[j])));
            else
                count[i]++;
        }
    report("a coordinate that only one of two tests has");
}

#define GREATER(a, b) ((a) > (b) ? (a) : (b))

static double reach_of(int its_kind)
{
    switch (its_kind) {
    case 1:
        return cut_off;
    default:
        return 0.5 * cut_off;
    }
}

static double gaps_of(int i, int j, double *dx, double *dy)
{
    *dx = x[i] - x[j];
    *dy = y[i] - y[j];
    return *dx * *dx + *dy * *dy;
}

static void grains(void)
{
    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double gap = hypot(x[i] - x[j], y[i] - y[j]) - size[i] - size[j];
            if (gap < 0.75)
                f[i] += gap, count[i]++;
        }
    report("surfaces that are nearly in touch");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double overlap = size[i] - hypot(x[i] - x[j], y[i] - y[j]) + size[j];
            if (overlap <= 1e-12)
                continue;
            f[i] += overlap, count[i]++;
        }
    report("an overlap that is not negligible");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double r = hypot(x[i] - x[j], y[i] - y[j]), h = GREATER(size[i], size[j]);
            if (r < 2 * h)
                count[i]++;
            if (r <= 1.5 * fmax(size[i], size[j]))
                f[i] += r;
        }
    report("the greater of two smoothing lengths");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double dx = (x[i] - x[j]) / box, dy = (y[i] - y[j]) * (1 / half);
            dx -= round(dx);
            dy = dy - floor(dy + 0.5);
            dx *= box;
            dy *= half;
            double dz = (z[i] - z[j]) * (1 / box);
            if (dx * dx + dy * dy <= 1.01 * cut_off * cut_off && fabs(dx) < 9)
                count[i] += fabs(dz - rint(dz)) < 0.3;
        }
    report("a gap that is scaled, moved and scaled back");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < i; j++) {
            int bin = hypot(y[i] - y[j], z[i] - z[j]) / 0.5;
            if (bin <= 3)
                count[bin] += 2;
        }
    report("a radial distribution");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            double r = hypot(x[i] - x[j], y[i] - y[j]), depth = 1;
            switch (kind[i]) {
            case 0:
                continue;
            case 1:
                depth = 2; /* and on */
            case 7:
                depth += 1;
                break;
            }
            if (r < reach_of(kind[j]))
                f[i] += depth;
        }
    report("kinds, by a switch");

    for (int i = 0; i < n; i++) /* neighbours */
        for (int j = 0; j < n; j++) {
            if (hypot(x[i] - x[j], y[i] - y[j]) < cut_off)
                f[i] += z[j];
            if (heavy >= 0)
                f[i] += drand48();
        }
    report("a thermostat that may be off");

    double across, up;
    for (int i = 0; i < n; i++) { /* neighbours */
        for (int j = 0; j < n; j++)
            if (gaps_of(i, j, &across, &up) < cut_off * cut_off)
                f[i] += across + 2 * up;
        g[i] = 1;
    }
    report("gaps that come back through pointers");
}

/* Chains the particles by their kinds, as a cell list would by their cells. */
static void own_lists(void)
{
    static int head[3], next[MOST];
    head[0] = head[1] = head[2] = -1;
    for (int i = 0; i < n; i++) {
        next[i] = head[kind[i]];
        head[kind[i]] = i;
    }
    for (int i = 0; i < n; i++) /* own lists */
        for (int j = head[kind[i]]; j > i; j = next[j])
            if (fabs(x[i] - x[j]) < cut_off)
                count[i]++, count[j]++;
    for (int i = 0; i < n; i++) /* own lists */
        for (int k = 0; k < MOST_LISTED; k++)
            if (fabs(x[i] - x[listed[i][k]]) < cut_off)
                count[listed[i][k]]++;
    report("own lists");
}

#ifndef NO_MISSES
static void near_misses(void)
{
    double rc2 = cut_off * cut_off, last = 0, least = 1e300;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++) {
            if (SQUARE(x[i] - x[j]) < rc2)
                count[i]++;
            else
                f[i] += 1;
        }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (SQUARE(x[i] - x[j]) > rc2)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (SQUARE(x[i] - x[j]) < rc2 || kind[j] == 1)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (SQUARE(x[i] - x[j]) - SQUARE(y[i] - y[j]) < rc2)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if ((x[i] - x[j]) * (y[i] - y[j]) < rc2)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (x[i] - x[j] < cut_off)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (SQUARE(x[i] + x[j]) < rc2 && SQUARE(x[i] - x[j]) < 9 / (mass[i] + mass[j]))
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (rc2 - SQUARE(x[i] - x[j]) < 0)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (rc2 - SQUARE(x[i] - x[j]) > -9)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (cut_off / SQUARE(x[i] - x[j]) < 1)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            f[i] += 1 + spline(hypot(x[i] - x[j], y[i] - y[j]), cut_off);
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            f[i] += spline(hypot(x[i] - x[j], y[i] - y[j]), cut_off) / (z[i] - z[j]);
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            g[i] = spline(hypot(x[i] - x[j], y[i] - y[j]), cut_off);
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (hypot(x[i] - x[j], y[i] - y[j]) - size[i] - size[j] > 0.5)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (hypot(x[i] - x[j], y[i] - y[j]) - size[i] - fabs(z[i] - z[j]) < 0)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (SQUARE(x[i] - x[j]) < (kind[i] ? size[j] : SQUARE(z[i] - z[j])))
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if ((unsigned char)(int)(hypot(x[i] - x[j], y[i] - y[j]) * 100) < 9)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if ((int)hypot(x[i] - x[j], y[i] - y[j]) > 2)
                count[i]++;
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            switch (kind[j]) {
            case 0:
                if (fabs(x[i] - x[j]) > cut_off)
                    break;
            case 1:
                count[i]++;
            }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++) {
            switch (kind[j]) {
            case 0:
                if (fabs(x[i] - x[j]) > cut_off)
                    continue;
            }
            count[i]++;
        }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++) {
            if (fabs(x[i] - x[j]) < cut_off)
                count[i]++;
            if (x[i] - x[j] > 1e9)
                exit(1);
        }
    double across, up;
    for (int i = 0; i < n; i++) { /* no neighbours */
        across = 0;
        for (int j = 0; j < n; j++)
            if (gaps_of(i, j, &across, &up) < rc2)
                count[i]++;
        g[i] = across;
    }
    report("other tests");

    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++) {
            double r2 = SQUARE(x[i] - x[j]);
            if (i % 2)
                r2 *= 0.01;
            if (r2 < rc2)
                count[i]++;
        }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++) {
            double r2 = SQUARE(x[i] - x[j]);
            if (r2 > 0 && r2 < least)
                least = r2;
            if (r2 < rc2)
                count[i]++;
        }
    for (int i = 0; i < n; i++) { /* no neighbours */
        for (int j = 0; j < n; j++) {
            last = fabs(x[i] - x[j]);
            if (last < cut_off)
                count[i]++;
        }
        f[i] = last;
    }
    for (int i = 0; i < n; i++) { /* no neighbours */
        double own = x[i];
        for (int j = 0; j < n; j++)
            if (fabs(own - x[j]) < cut_off)
                own += 0.5 * cut_off;
        g[i] = own;
    }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (fabs(y[i] - x[j]) < cut_off)
                y[i] += 0.5 * cut_off;
    for (int i = 0; i < n; i++) { /* no neighbours */
        double reach = cut_off;
        for (int j = 0; j < n; j++)
            if (fabs(x[i] - x[j]) < reach)
                reach *= 1.01, count[i]++;
    }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++) {
            double dx = x[i] - x[j];
            dx -= box * rint(dx / box);
            dx -= half * rint(dx / half);
            if (dx * dx < rc2)
                count[i]++;
        }
    for (int i = 0; i < n; i++) /* no neighbours */
        for (int j = 0; j < n; j++)
            if (fabs(all.particles[i].at.y - all.particles[j].at.x) < cut_off)
                all.particles[i].at.y += 0.5;
    printf("%g ", least);
    report("other effects");
}
#endif

static double drawn(void)
{
    return rand() / (RAND_MAX + 1.0);
}

static void lay_out(const char *layout)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 3; k++) {
            at[i][k] = box * drawn();
            if (strcmp(layout, "edges") == 0)
                at[i][k] = cut_off * floor(at[i][k] / cut_off + 0.5);
            if (strcmp(layout, "outside") == 0)
                at[i][k] += box * (rand() % 7 - 3) + (i == 1 && k == 0 ? 1e7 : 0);
            if (strcmp(layout, "clump") == 0)
                at[i][k] *= 0.01;
        }
    heavy = strcmp(layout, "heavy") == 0 ? n / 2 : -1;
    if (strcmp(layout, "nan") == 0 || strcmp(layout, "inf") == 0)
        at[n / 2][0] = layout[0] == 'n' ? NAN : INFINITY;
}

/* Every third step is a leap. */
static void move(int step)
{
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 3; k++) {
            at[i][k] += step ? (step % 3 ? 0.02 : 1) * cut_off * (drawn() - 0.5) : 0;
            flat[3 * i + k] = rows[i][k] = at[i][k];
        }
        u[i] = x[i] = at[i][0];
        v[i] = y[i] = at[i][1];
        z[i] = at[i][2];
        all.particles[i].at = (vector){x[i], y[i], z[i]};
        kind[i] = i % 3;
        mass[i] = i == heavy ? INFINITY : 1 + kind[i];
        size[i] = (i == n / 3 ? 0.5 : 0.1 * (1 + kind[i])) * cut_off;
    }
}

int main(int argc, char **argv)
{
    n = atoi(argv[1]);
    cut_off = atof(argv[3]);
    box = 12;
    half = box / 2;
    rows = malloc(MOST * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = malloc(3 * sizeof **rows);
    all = (struct system){n, {box, box, box}, cut_off, 0, calloc(MOST, sizeof(struct particle))};
    for (int k = 0; k < 9; k++)
        reaches[k / 3][k % 3] = k == 5 ? cut_off : 0.4 * cut_off;
    lay_out(argv[2]);
    for (int step = 0; step < atoi(argv[4]); step++) {
        move(step);
        open_space();
        periodic_boxes(&all);
        smooth_particles();
        grains();
        own_lists();
    }
#ifndef NO_MISSES
    near_misses();
#endif
    return 0;
}
