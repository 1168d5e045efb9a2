/* Softened gravity between all pairs of bodies. Arguments: the bodies, and the steps. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double x, y, z, vx, vy, vz, mass;
} body;

static void kick(int n, body *b, double dt)
{
    for (int i = 0; i < n; i++) {
        double ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, dz = b[j].z - b[i].z;
            double r2 = dx * dx + dy * dy + dz * dz + 0.01;
            double pull = b[j].mass / (r2 * sqrt(r2));
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        b[i].vx += dt * ax;
        b[i].vy += dt * ay;
        b[i].vz += dt * az;
    }
}

static void drift(int n, body *b, double dt)
{
    for (int i = 0; i < n; i++) {
        b[i].x += dt * b[i].vx;
        b[i].y += dt * b[i].vy;
        b[i].z += dt * b[i].vz;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 200, steps = argc > 2 ? atoi(argv[2]) : 2;
    body *b = malloc(sizeof(body) * n);
    for (int i = 0; i < n; i++)
        b[i] = (body){i % 101 / 50.0, i % 103 / 51.0, i % 107 / 53.0, 0, 0, 0, (1.0 + i % 3) / n};
    for (int t = 0; t < steps; t++) {
        kick(n, b, 0.01);
        drift(n, b, 0.01);
    }
    double energy = 0;
    for (int i = 0; i < n; i++)
        energy += b[i].mass * (b[i].vx * b[i].vx + b[i].vy * b[i].vy + b[i].vz * b[i].vz) / 2;
    printf("kinetic energy %.9e\n", energy);
    free(b);
    return 0;
}
