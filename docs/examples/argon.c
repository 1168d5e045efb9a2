/* Molecular dynamics of argon: Lennard-Jones forces with a cut-off in a periodic box, by velocity Verlet.
 *
 *     argon [ATOMS [STEPS]]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DENSITY 0.8
#define CUTOFF 2.5
#define DT 0.004

struct atom {
    double x, y, z;
    double vx, vy, vz;
    double fx, fy, fz;
};

static void place(int n, struct atom *atoms, double box)
{
    int side = (int)ceil(cbrt(n));
    for (int i = 0; i < n; i++) {
        atoms[i].x = (i % side + 0.5) * box / side;
        atoms[i].y = (i / side % side + 0.5) * box / side;
        atoms[i].z = (i / side / side + 0.5) * box / side;
        atoms[i].vx = 4.0 * (rand() / (double)RAND_MAX - 0.5);
        atoms[i].vy = 4.0 * (rand() / (double)RAND_MAX - 0.5);
        atoms[i].vz = 4.0 * (rand() / (double)RAND_MAX - 0.5);
    }
}

/* Returns the potential energy. */
static double forces(int n, struct atom *atoms, double box)
{
    double energy = 0.0;
    for (int i = 0; i < n; i++)
        atoms[i].fx = atoms[i].fy = atoms[i].fz = 0.0;
    for (int i = 0; i < n - 1; i++) {
        for (int j = i + 1; j < n; j++) {
            double dx = atoms[i].x - atoms[j].x;
            double dy = atoms[i].y - atoms[j].y;
            double dz = atoms[i].z - atoms[j].z;
            dx -= box * rint(dx / box);
            dy -= box * rint(dy / box);
            dz -= box * rint(dz / box);
            double r2 = dx * dx + dy * dy + dz * dz;
            if (r2 < CUTOFF * CUTOFF) {
                double s6 = 1.0 / (r2 * r2 * r2);
                double f = 24.0 * s6 * (2.0 * s6 - 1.0) / r2;
                atoms[i].fx += f * dx;
                atoms[i].fy += f * dy;
                atoms[i].fz += f * dz;
                atoms[j].fx -= f * dx;
                atoms[j].fy -= f * dy;
                atoms[j].fz -= f * dz;
                energy += 4.0 * s6 * (s6 - 1.0);
            }
        }
    }
    return energy;
}

static void drift(int n, struct atom *atoms)
{
    for (int i = 0; i < n; i++) {
        atoms[i].x += DT * atoms[i].vx;
        atoms[i].y += DT * atoms[i].vy;
        atoms[i].z += DT * atoms[i].vz;
    }
}

/* Returns the kinetic energy. */
static double kick(int n, struct atom *atoms)
{
    double energy = 0.0;
    for (int i = 0; i < n; i++) {
        struct atom *a = &atoms[i];
        a->vx += 0.5 * DT * a->fx;
        a->vy += 0.5 * DT * a->fy;
        a->vz += 0.5 * DT * a->fz;
        energy += 0.5 * (a->vx * a->vx + a->vy * a->vy + a->vz * a->vz);
    }
    return energy;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 8000;
    int steps = argc > 2 ? atoi(argv[2]) : 40;
    if (n < 1 || steps < 0) {
        fprintf(stderr, "usage: argon [ATOMS (1 or more) [STEPS]]\n");
        return 2;
    }
    struct atom *atoms = malloc(n * sizeof *atoms);
    if (!atoms) {
        fprintf(stderr, "argon: out of memory\n");
        return 1;
    }
    double box = cbrt(n / DENSITY);

    place(n, atoms, box);
    forces(n, atoms, box);
    for (int step = 1; step <= steps; step++) {
        kick(n, atoms);
        drift(n, atoms);
        double potential = forces(n, atoms, box);
        double kinetic = kick(n, atoms);
        if (step % 10 == 0 || step == steps)
            printf("step %d: potential %.8f, kinetic %.8f an atom\n", step, potential / n, kinetic / n);
    }

    free(atoms);
    return 0;
}
