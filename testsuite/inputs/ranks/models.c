/* Eight small simulations. The first argument is a size, and the second, if there is one, names the only one to run. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT(i, j, k) (((long)(i) * n + (j)) * n + (k))

static double *field(long count)
{
    double *u = malloc((count + 1) * sizeof *u);
    for (long p = 0; p < count; p++)
        u[p] = sin(0.37 * p) + p % 5 * 0.1;
    return u;
}

static void report(const char *name, long count, double *u)
{
    double sum = 0, top = -9;
    for (long p = 0; p < count; p++) {
        sum += u[p] * u[p] * (p % 13 + 1);
        top = u[p] > top ? u[p] : top;
    }
    printf("%s %.12e %.12e\n", name, sum, top);
    free(u);
}

static void heat2(int n)
{
    double *u = field(n * n), *v = field(n * n);
    for (int step = 0; step < 4; step++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
        if (n > 2)
            v[n / 2 * n + n / 2] += 1;
        memcpy(u, v, sizeof *u * n * n);
    }
    free(v);
    report("heat2", n * n, u);
}

static void heat3(int n, int steps)
{
    double *u = field(AT(n, 0, 0)), *v = field(AT(n, 0, 0));
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < n - 1; i++) /* heat3 */
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    v[AT(i, j, k)] = 0.4 * u[AT(i, j, k)] + 0.1 * (u[AT(i - 1, j, k)] + u[AT(i + 1, j, k)] +
                        u[AT(i, j - 1, k)] + u[AT(i, j + 1, k)] + u[AT(i, j, k - 1)] + u[AT(i, j, k + 1)]);
        double *t = u;
        u = v;
        v = t;
    }
    free(v);
    report("heat3", AT(n, 0, 0), u);
}

static void box27(int n)
{
    double *u = field(AT(n, 0, 0)), *v = field(AT(n, 0, 0));
    for (int step = 0; step < 3; step++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++) {
                    double sum = 0;
                    for (int a = -1; a <= 1; a++)
                        for (int b = -1; b <= 1; b++)
                            for (int c = -1; c <= 1; c++)
                                sum += (1 + a + 3 * b * c) * u[AT(i + a, j + b, k + c)];
                    v[AT(i, j, k)] = sum / 27;
                }
        double *t = u;
        u = v;
        v = t;
    }
    free(v);
    report("box27", AT(n, 0, 0), u);
}

static void wave(int n)
{
    static const double weight[5] = {-2.85, 1.6, -0.2, 0.025, -0.002};
    double *now = field(n * n), *old = field(n * n);
    for (int step = 0; step < 4; step++) {
        for (int i = 4; i < n - 4; i++)
            for (int j = 4; j < n - 4; j++) {
                double curve = 2 * weight[0] * now[i * n + j];
                for (int r = 1; r <= 4; r++)
                    curve += weight[r] * (now[(i - r) * n + j] + now[(i + r) * n + j] + now[i * n + j - r] + now[i * n + j + r]);
                old[i * n + j] = 2 * now[i * n + j] - old[i * n + j] + 0.1 * curve;
            }
        double *t = now;
        now = old;
        old = t;
    }
    free(old);
    report("wave", n * n, now);
}

static void jacobi(int n)
{
    double(*u)[n + 2] = calloc(n + 2, sizeof *u), (*v)[n + 2] = calloc(n + 2, sizeof *v), change = 1;
    int sweeps = 0;
    for (int j = 0; j < n + 2; j++)
        u[0][j] = 1;
    for (; change > 0.02; sweeps++) {
        change = 0;
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++) {
                v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
                change = fmax(change, fabs(v[i][j] - u[i][j]));
            }
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= n; j++)
                u[i][j] = v[i][j];
    }
    printf("%d sweeps\n", sweeps);
    free(v);
    report("jacobi", (n + 2) * (n + 2), &u[0][0]);
}

/* Gray and Scott's model, on a torus. */
static void react(int n)
{
    double *u = field(n * n), *v = field(n * n), *du = field(n * n), *dv = field(n * n);
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < n; i++) /* react */
            for (int j = 0; j < n; j++) {
                int up = (i + n - 1) % n * n + j, down = (i + 1) % n * n + j, p = i * n + j;
                int left = i * n + (j ? j - 1 : n - 1), right = i * n + (j + 1 == n ? 0 : j + 1);
                double rate = u[p] * v[p] * v[p];
                du[p] = 0.2 * (u[up] + u[down] + u[left] + u[right] - 4 * u[p]) - rate + 0.04 * (1 - u[p]);
                dv[p] = 0.1 * (v[up] + v[down] + v[left] + v[right] - 4 * v[p]) + rate - 0.1 * v[p];
            }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                u[i * n + j] += 0.1 * du[i * n + j];
                v[i * n + j] += 0.1 * dv[i * n + j];
            }
    }
    free(du);
    free(dv);
    report("react u", n * n, u);
    report("react v", n * n, v);
}

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static void gradients(int side)
{
    int n = side * side, *start = malloc((n + 1) * sizeof *start), *column = malloc((5 * n + 1) * sizeof *column);
    double *value = malloc((5 * n + 1) * sizeof *value), *x = calloc(n + 1, sizeof *x);
    double *r = field(n), *p = field(n), *q = field(n), square = dot(n, r, r);
    const int reach[] = {-side, -1, 0, 1, side};
    int used = start[0] = 0;
    for (int i = 0; i < n; start[++i] = used)
        for (int k = 0; k < 5; k++)
            if (i + reach[k] >= 0 && i + reach[k] < n) {
                column[used] = i + reach[k];
                value[used++] = k == 2 ? 4.5 : -1;
            }
    for (int step = 0; step < 6 && square > 1e-9; step++) {
        for (int i = 0; i < n; i++) { /* sparse */
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++)
                sum += value[k] * p[column[k]];
            q[i] = sum;
        }
        double along = square / dot(n, p, q), before = square;
        for (int i = 0; i < n; i++) {
            x[i] += along * p[i];
            r[i] -= along * q[i];
        }
        square = dot(n, r, r);
        for (int i = 0; i < n; i++)
            p[i] = r[i] + square / before * p[i];
    }
    report("gradients", n, x);
}

typedef struct {
    double x, y, mass;
} body;

static void particles(int n)
{
    body *b = malloc((n + 1) * sizeof *b);
    double *vx = field(n), *vy = field(n);
    for (int i = 0; i < n; i++)
        b[i] = (body){cos(i), sin(2 * i), 1 + i % 3};
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, square = dx * dx + dy * dy + 0.01;
                vx[i] += 0.01 * b[j].mass * dx / (square * sqrt(square));
                vy[i] += 0.01 * b[j].mass * dy / (square * sqrt(square));
            }
        for (int i = 0; i < n; i++) {
            b[i].x += 0.01 * vx[i];
            b[i].y += 0.01 * vy[i];
        }
    }
    free(vy);
    report("particles", n, vx);
}

/* A matrix-free step on a strip of triangles, whose corners add to their nodes. */
static void elements(int n)
{
    int nodes = 2 * n + 2, count = 2 * n, *corner = malloc((3 * count + 1) * sizeof *corner);
    int *visits = calloc(nodes, sizeof *visits);
    double *u = field(nodes), *load = field(nodes);
    for (int e = 0; e < count; e++)
        for (int k = 0; k < 3; k++)
            corner[3 * e + k] = e + k;
    for (int step = 0; step < 3; step++) {
        for (int e = 0; e < count; e++) { /* assembly */
            double mean = (u[corner[3 * e]] + u[corner[3 * e + 1]] + u[corner[3 * e + 2]]) / 3;
            for (int k = 0; k < 3; k++) {
                load[corner[3 * e + k]] += mean - u[corner[3 * e + k]];
                visits[corner[3 * e + k]]++;
            }
        }
        for (int i = 0; i < nodes; i++) {
            u[i] += load[i] / visits[i];
            load[i] *= 0.5;
        }
    }
    free(load);
    report("elements", nodes, u);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 19;
    const char *only = argc > 2 ? argv[2] : "";
    if (strstr("heat2", only))
        heat2(n);
    if (strstr("heat3", only))
        heat3(n, argc > 3 ? atoi(argv[3]) : 3);
    if (strstr("box27", only))
        box27(n);
    if (strstr("wave", only))
        wave(n);
    if (strstr("jacobi", only))
        jacobi(n);
    if (strstr("react", only))
        react(n);
    if (strstr("gradients", only))
        gradients(n);
    if (strstr("elements", only))
        elements(n);
    if (strstr("particles", only))
        particles(3 * n);
    return 0;
}
