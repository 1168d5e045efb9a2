/* Softened gravity by the direct sum, in the forms that users write.
 *
 *     gravity BODIES STEPS [FORM]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct body {
    double x, y, z, mass, ax, ay, az;
};

static void over_arrays(int n, const double *x, const double *y, const double *z, const double *mass, struct body *b)
{
    for (int i = 0; i < n; i++) { /* arrays */
        double ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            double r2 = dx * dx + dy * dy + dz * dz + 1e-4, pull = mass[j] / (r2 * sqrt(r2));
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        b[i].ax += ax;
        b[i].ay += ay;
        b[i].az += az;
    }
}

static double over_structs(int n, struct body *b)
{
    double energy = 0;
    for (int i = 0; i < n; i++) /* structs */
        for (int j = 0; j < n; j++) {
            if (j == i)
                continue;
            double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, dz = b[j].z - b[i].z;
            double r = sqrt(dx * dx + dy * dy + dz * dz + 1e-4);
            double pull = b[j].mass / (r * r * r);
            b[i].ax += pull * dx;
            b[i].ay += pull * dy;
            b[i].az += pull * dz;
            energy -= b[j].mass / r;
        }
    return energy;
}

static void each_pair_once(int n, struct body *b)
{
    int i, j;
    for (i = 0; i < n; i++) { /* once */
        double ax = 0, own_mass = b[i].mass;
        for (j = 0; j < i; j++) {
            double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, dz = b[j].z - b[i].z;
            double pull = pow(dx * dx + dy * dy + dz * dz + 1e-4, -1.5);
            ax += pull * b[j].mass * dx;
            b[i].ay += pull * b[j].mass * dy;
            b[i].az += pull * b[j].mass * dz;
            b[j].ax -= pull * own_mass * dx;
            b[j].ay -= pull * own_mass * dy;
            b[j].az -= pull * own_mass * dz;
        }
        b[i].ax += ax;
    }
}

static double over_coordinates(int n, double (*at)[3], const double *mass, double (*pull)[3])
{
    int i, j, k;
    double gap[3], r2, r, energy = 0;
    for (i = 0; i < n - 1; i++) /* coordinates */
        for (j = i + 1; j < n; j++) {
            r2 = 1e-4;
            for (k = 0; k < 3; k++) {
                gap[k] = at[j][k] - at[i][k];
                r2 += gap[k] * gap[k];
            }
            r = sqrt(r2);
            energy -= mass[i] * mass[j] / r;
            for (k = 0; k < 3; k++) {
                pull[i][k] = pull[i][k] + mass[j] * gap[k] / pow(r, 3);
                pull[j][k] -= mass[i] * gap[k] / pow(r, 3);
            }
        }
    return energy;
}

static void into_local_sums(int n, double (*at)[3], const double *mass, double (*pull)[3])
{
    struct {
        double weight, total;
    } near;
    for (int i = 0; i < n; i++) { /* local */
        double sum[3] = {0.5, 0, pull[i][2]};
        near.weight = 2;
        near.total = 1;
        for (int j = 0; j < n; j++) {
            double gap[3], r2 = 1e-4;
            for (int k = 0; k < 3; k++) {
                gap[k] = at[j][k] - at[i][k];
                r2 += gap[k] * gap[k];
            }
            for (int k = 0; k < 3; k++)
                sum[k] += mass[j] * gap[k] / (r2 * sqrt(r2));
            near.total += near.weight * r2;
        }
        for (int k = 0; k < 3; k++)
            pull[i][k] = sum[k] + near.total;
    }
}

static void near_misses(int n, const double *x, const double *y, struct body *b)
{
    for (int i = 0; i < n; i++) /* no root */
        for (int j = 0; j < n; j++) {
            double r2 = (x[j] - x[i]) * (x[j] - x[i]) + 1e-4, r = sqrt(r2);
            r2 += 1;
            b[i].ax += 1 / (r2 * r);
        }
    for (int i = 0; i < n; i++) /* no root */
        for (int j = 0; j < n; j++) {
            double dx = x[j] - y[i];
            b[i].ay += acos(dx / sqrt(dx * dx));
        }
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), steps = atoi(argv[2]);
    const char *form = argc > 3 ? argv[3] : "arrays structs once coordinates local misses";
    struct body *b = calloc(n + 1, sizeof *b);
    double *x = calloc(n + 1, sizeof *x), *y = calloc(n + 1, sizeof *y), *z = calloc(n + 1, sizeof *z);
    double *mass = calloc(n + 1, sizeof *mass), (*at)[3] = calloc(n + 1, sizeof *at), (*pull)[3] = calloc(n + 1, sizeof *pull);
    double energy = 0;
    for (int i = 0; i < n; i++) {
        b[i].x = x[i] = at[i][0] = rand() / (double)RAND_MAX;
        b[i].y = y[i] = at[i][1] = rand() / (double)RAND_MAX;
        b[i].z = z[i] = at[i][2] = rand() / (double)RAND_MAX;
        b[i].mass = mass[i] = (1 + i % 3) / (double)n;
    }
    for (int step = 0; step < steps; step++) {
        if (strstr(form, "arrays"))
            over_arrays(n, x, y, z, mass, b);
        if (strstr(form, "structs"))
            energy += over_structs(n, b);
        if (strstr(form, "once"))
            each_pair_once(n, b);
        if (strstr(form, "coordinates"))
            energy += over_coordinates(n, at, mass, pull);
        if (strstr(form, "local"))
            into_local_sums(n, at, mass, pull);
        if (strstr(form, "misses"))
            near_misses(n, x, y, b);
    }
    for (int i = 0; i < n; i += 1 + n / 40)
        printf("%.17e %.17e %.17e\n", b[i].ax + pull[i][0], b[i].ay + pull[i][1], b[i].az + pull[i][2]);
    printf("%.17e\n", energy);
    return 0;
}
