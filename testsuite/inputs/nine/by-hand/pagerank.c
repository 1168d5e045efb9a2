/* pagerank.c in OpenACC, by hand. WAY is 1 for a thread a page, 2 for a warp a page, and 3 for a thread a page with
   the sums cleared where they are read. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void link_pages(int n, int *start, int *target)
{
    unsigned long state = 1;
    int count = 0;
    for (int i = 0; i < n; i++) {
        start[i] = count;
        for (int links = 1 + i * 7L % 15; links > 0; links--) {
            state = state * 6364136223846793005UL + 1442695040888963407UL;
            target[count++] = (int)((state >> 32) * n >> 32);
        }
    }
    start[n] = count;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000, iterations = argc > 2 ? atoi(argv[2]) : 5;
    int *start = malloc(sizeof(int) * (n + 1));
    int *target = malloc(sizeof(int) * 15 * n);
    double *rank = malloc(sizeof(double) * n);
    double *received = malloc(sizeof(double) * n);
    link_pages(n, start, target);
    static char foothold[1]; /* a small block that stays, beside which launches find room for their arguments */
#pragma acc enter data create(foothold)
#pragma acc enter data copyin(start[0:n + 1], target[0:start[n]]) create(rank[0:n], received[0:n])
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) present(rank[0:n], received[0:n])
    for (int i = 0; i < n; i++) {
        rank[i] = 1;
        received[i] = 0;
    }
    double moved = 0;
    for (int it = 0; it < iterations; it++) {
#if WAY != 3
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) present(received[0:n])
        for (int i = 0; i < n; i++)
            received[i] = 0;
#endif
#if WAY == 1 || WAY == 3
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) \
    present(start[0:n + 1], target[0:start[n]], rank[0:n], received[0:n])
#elif WAY == 2
#pragma acc parallel loop gang worker num_workers(8) num_gangs(n / 64 + 1) \
    present(start[0:n + 1], target[0:start[n]], rank[0:n], received[0:n])
#endif
        for (int i = 0; i < n; i++) {
            double share = rank[i] / (start[i + 1] - start[i]);
#if WAY == 2
#pragma acc loop vector
#endif
            for (int k = start[i]; k < start[i + 1]; k++)
#pragma acc atomic update
                received[target[k]] += share;
        }
        double change = 0;
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(+:change) \
    present(rank[0:n], received[0:n])
        for (int i = 0; i < n; i++) {
            double updated = 0.15 + 0.85 * received[i];
            change += fabs(updated - rank[i]);
            rank[i] = updated;
#if WAY == 3
            received[i] = 0;
#endif
        }
        moved += change;
    }
#pragma acc exit data copyout(rank[0:n]) delete(start[0:n + 1], target[0:start[n]], received[0:n])
    printf("moved %.8e\nranks %.9e %.9e\n", moved, rank[0], rank[n / 2]);
    free(start);
    free(target);
    free(rank);
    free(received);
    return 0;
}
