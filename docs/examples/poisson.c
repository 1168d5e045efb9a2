/* Poisson's equation on a mesh of triangles, by linear finite elements and conjugate gradients. The solution
 * is zero on the edge of the unit square. Only make_mesh knows how the triangles are laid out.
 *
 *     poisson [NODES_ALONG_A_SIDE]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.141592653589793
#define MOST_NEIGHBOURS 12

struct mesh {
    int nodes, elements;
    double *x, *y;
    char *is_fixed;
    int (*corners)[3];
};

struct matrix {
    int *start, *column;
    double *value;
};

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block) {
        fprintf(stderr, "poisson: out of memory\n");
        exit(1);
    }
    return block;
}

/* Shakes the nodes of a grid, and cuts each square along either diagonal. */
static void make_mesh(struct mesh *mesh, int side)
{
    mesh->nodes = side * side;
    mesh->elements = 0;
    mesh->x = allocate(mesh->nodes, sizeof(double));
    mesh->y = allocate(mesh->nodes, sizeof(double));
    mesh->is_fixed = allocate(mesh->nodes, 1);
    mesh->corners = allocate(2 * (size_t)mesh->nodes, sizeof *mesh->corners);
    for (int node = 0; node < mesh->nodes; node++) {
        int i = node % side, j = node / side;
        mesh->is_fixed[node] = i == 0 || j == 0 || i == side - 1 || j == side - 1;
        double shake = mesh->is_fixed[node] ? 0.0 : 0.4;
        mesh->x[node] = (i + shake * (rand() / (double)RAND_MAX - 0.5)) / (side - 1);
        mesh->y[node] = (j + shake * (rand() / (double)RAND_MAX - 0.5)) / (side - 1);
        if (i == side - 1 || j == side - 1)
            continue;
        int square[4] = {node, node + 1, node + side + 1, node + side}, first = rand() % 2;
        for (int half = 0; half < 2; half++, mesh->elements++)
            for (int a = 0; a < 3; a++)
                mesh->corners[mesh->elements][a] = square[(first + 2 * half + a) % 4];
    }
}

/* Gives the matrix an entry for each two nodes that share an element. */
static void make_pattern(const struct mesh *mesh, struct matrix *matrix)
{
    int(*neighbours)[MOST_NEIGHBOURS] = allocate(mesh->nodes, sizeof *neighbours);
    int *count = allocate(mesh->nodes, sizeof *count);
    for (int e = 0; e < mesh->elements; e++)
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) {
                int row = mesh->corners[e][a], column = mesh->corners[e][b], k = 0;
                while (k < count[row] && neighbours[row][k] != column)
                    k++;
                if (k == count[row])
                    neighbours[row][count[row]++] = column;
            }

    matrix->start = allocate(mesh->nodes + 1, sizeof(int));
    for (int row = 0; row < mesh->nodes; row++)
        matrix->start[row + 1] = matrix->start[row] + count[row];
    matrix->column = allocate(matrix->start[mesh->nodes], sizeof(int));
    matrix->value = allocate(matrix->start[mesh->nodes], sizeof(double));
    for (int row = 0; row < mesh->nodes; row++)
        for (int k = 0; k < count[row]; k++)
            matrix->column[matrix->start[row] + k] = neighbours[row][k];
    free(neighbours);
    free(count);
}

static double exact(double x, double y)
{
    return sin(PI * x) * sin(PI * y);
}

static void assemble(const struct mesh *mesh, struct matrix *matrix, double *load)
{
    double x[3], y[3], gx[3], gy[3], stiffness[3][3];
    for (int e = 0; e < mesh->elements; e++) {
        for (int a = 0; a < 3; a++) {
            x[a] = mesh->x[mesh->corners[e][a]];
            y[a] = mesh->y[mesh->corners[e][a]];
        }
        for (int a = 0; a < 3; a++) {
            gx[a] = y[(a + 1) % 3] - y[(a + 2) % 3];
            gy[a] = x[(a + 2) % 3] - x[(a + 1) % 3];
        }
        double area = 0.5 * fabs(gx[0] * gy[1] - gx[1] * gy[0]);
        double source = 2.0 * PI * PI * exact((x[0] + x[1] + x[2]) / 3.0, (y[0] + y[1] + y[2]) / 3.0);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                stiffness[a][b] = (gx[a] * gx[b] + gy[a] * gy[b]) / (4.0 * area);

        for (int a = 0; a < 3; a++) {
            int row = mesh->corners[e][a];
            if (mesh->is_fixed[row])
                continue;
            load[row] += source * area / 3.0;
            for (int b = 0; b < 3; b++) {
                int k = matrix->start[row];
                while (matrix->column[k] != mesh->corners[e][b])
                    k++;
                matrix->value[k] += stiffness[a][b];
            }
        }
    }
}

static void multiply(int n, const struct matrix *matrix, const double *in, double *out)
{
    for (int row = 0; row < n; row++) {
        double sum = 0.0;
        for (int k = matrix->start[row]; k < matrix->start[row + 1]; k++)
            sum += matrix->value[k] * in[matrix->column[k]];
        out[row] = sum;
    }
}

static double dot(int n, const double *a, const double *b)
{
    double sum = 0.0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* `u` starts at zero. Fixed nodes have no load and empty rows, so they stay there. */
static void solve(int n, const struct matrix *matrix, const double *load, double *u)
{
    double *r = allocate(n, sizeof *r), *p = allocate(n, sizeof *p), *q = allocate(n, sizeof *q);
    for (int i = 0; i < n; i++)
        r[i] = p[i] = load[i];
    double rr = dot(n, r, r), enough = 1e-24 * rr;
    for (int step = 0; step < n && rr > enough; step++) {
        multiply(n, matrix, p, q);
        double alpha = rr / dot(n, p, q), before = rr;
        for (int i = 0; i < n; i++) {
            u[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        rr = dot(n, r, r);
        for (int i = 0; i < n; i++)
            p[i] = r[i] + rr / before * p[i];
    }
    free(r);
    free(p);
    free(q);
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 500;
    if (side < 2 || side > 10000) {
        fprintf(stderr, "usage: poisson [NODES_ALONG_A_SIDE (2 to 10000)]\n");
        return 2;
    }
    struct mesh mesh;
    struct matrix matrix;
    make_mesh(&mesh, side);
    make_pattern(&mesh, &matrix);
    double *load = allocate(mesh.nodes, sizeof *load), *u = allocate(mesh.nodes, sizeof *u);

    assemble(&mesh, &matrix, load);
    solve(mesh.nodes, &matrix, load, u);

    double error = 0.0;
    for (int i = 0; i < mesh.nodes; i++)
        error = fmax(error, fabs(u[i] - exact(mesh.x[i], mesh.y[i])));
    printf("%d elements: energy %.8f, largest error %.8f\n", mesh.elements, dot(mesh.nodes, load, u), error);

    free(mesh.x);
    free(mesh.y);
    free(mesh.is_fixed);
    free(mesh.corners);
    free(matrix.start);
    free(matrix.column);
    free(matrix.value);
    free(load);
    free(u);
    return 0;
}
