/* Scatter-adds for colouring, and near misses. The labels are model-labelled.
 *
 *     scatter ELEMENTS NODES
 */
#include <stdio.h>
#include <stdlib.h>

static void add_to(double *sums, int node, double term)
{
    sums[node] = term + sums[node];
}

static double assemble(int n, int (*corners)[3], const double *part, double *area, double *sums, int *uses)
{
    double total = 0;
    for (int e = 0; e < n; e++) { /* colours */
        area[e] = 2 * part[e];
        total += part[e];
        for (int a = 0; a < 1 + e % 3; a++) {
            add_to(sums, corners[e][a], part[e] / (a + 3));
            uses[corners[e][a]]++;
        }
    }
    return total;
}

static void near_misses(int n, int (*corners)[3], double *part, double *sums, int *uses)
{
    for (int e = 0; e < n; e++) { /* no colours */
        part[e] *= 1.5;
        sums[corners[e][0]] += part[e];
    }
    for (int e = 0; e < n; e++) /* no colours */
        uses[corners[e][1]] += e;
}

static void show(int nodes, const double *sums, const int *uses)
{
    for (int k = 0; k < nodes; k += 1 + nodes / 30)
        printf("%.17e %d\n", sums[k], uses[k]);
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), nodes = atoi(argv[2]);
    int(*corners)[3] = calloc(n + 1, sizeof *corners), *uses = calloc(nodes, sizeof *uses);
    double *part = calloc(n + 1, sizeof *part), *area = calloc(n + 1, sizeof *area);
    double *sums = calloc(nodes, sizeof *sums);
    for (int round = 0; round < 4; round++) {
        for (int e = 0; e < n; e++) {
            part[e] = rand() / (double)RAND_MAX;
            for (int a = 0; a < 3 && round % 2 == 0; a++)
                corners[e][a] = rand() % nodes;
        }
        printf("%.17e\n", assemble(n, corners, part, area, sums, uses) + area[n / 2]);
    }
    show(nodes, sums, uses);
    if (argc > 3) {
        near_misses(n, corners, part, sums, uses);
        show(nodes, sums, uses);
    }
    return 0;
}
