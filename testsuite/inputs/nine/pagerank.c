/* PageRank on a graph whose pages have from 1 to 15 links: each page scatters its rank along them.
   Arguments: the pages, and the iterations. */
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
    for (int i = 0; i < n; i++)
        rank[i] = 1;
    double moved = 0;
    for (int it = 0; it < iterations; it++) {
        for (int i = 0; i < n; i++)
            received[i] = 0;
        for (int i = 0; i < n; i++) {
            double share = rank[i] / (start[i + 1] - start[i]);
            for (int k = start[i]; k < start[i + 1]; k++)
                received[target[k]] += share;
        }
        double change = 0;
        for (int i = 0; i < n; i++) {
            double updated = 0.15 + 0.85 * received[i];
            change += fabs(updated - rank[i]);
            rank[i] = updated;
        }
        moved += change;
    }
    printf("moved %.8e\nranks %.9e %.9e\n", moved, rank[0], rank[n / 2]);
    free(start);
    free(target);
    free(rank);
    free(received);
    return 0;
}
