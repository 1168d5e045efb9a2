#include "claims.h"

int i, total, reported, unread;

static void clear(double *a) { dead_i_1: for (i = 0; i < 4; i++) a[i] = 0; }
static void add(double *a) { live_total_1: dead_i_2: for (i = 0; i < 4; i++) total += a[i]; }
static void report(void) { printf("%d\n", reported); }
static int peek(const int *p) { return *p; }

static int control(int n)
{
    int x, y, z;
    dead_x_1: x = 1;
    live_x_1: x = 2;
    if (n > 1)
        x = 3;
    n += x;
    dead_x_2: x = 4;
    if (n) x = 5; else x = 6;
    for (y = x; y < n; y++) {
        live_z_1: z = y;
        if (y == 3)
            break;
        dead_z_1: z = 0;
        z = 1;
    }
    n += z;
again:
    n += y;
    live_y_1: dead_x_3: y = 2;
    if (n < 9)
        goto again;
    live_x_2: live_z_2: x = z = 1;
    switch (n) {
    case 1: x = 2; z = 2;
    case 2: n += x; z = 3; break;
    }
    n += z;
    live_y_2: y = 3;
    typedef double row[y];
    live_x_3: x = 1;
    n && (x = 2);
    return x + sizeof(row);
}

int main(int argc, char **argv)
{
    double a[4];
    int seen, unseen, *p = &unseen;
    atexit(report);
    clear(a);
    add(a);
    clear(a);
    live_seen_1: dead_unseen_1: seen = *p = total + control(argc);
    peek(&seen);
    live_reported_1: dead_unread_1: reported = unread = 1;

    live_errno_1: a[0] = sqrt(a[1]);
    if (errno == EDOM)
        return 1;
    dead_errno_1: a[0] = log(a[1]);
    if (!fopen("results", "w"))
        perror("results");
    dead_errno_3: a[0] = log(a[1]);
    p = (int *)malloc(sizeof *p);
    if (!p)
        perror("malloc");
    dead_errno_4: a[0] = log(a[1]);
    if (fwrite(a, sizeof a, 1, stdout) != 1)
        fprintf(stderr, "%d: %s\n", errno, strerror(errno));
    errno = 0;
    live_errno_2: a[0] = log(a[1]);
    if (!malloc(1) || errno == EDOM)
        return 1;
    live_errno_3: a[0] = log(a[1]);
    (void)fflush(stdout);
    perror("log");
    errno = 0;
    live_errno_4: a[0] = log(a[1]);
    if (fflush(stdout) == 0)
        printf("%d\n", errno == EDOM);
    dead_errno_2: a[0] = exp(a[1]);
    errno = 0;
    return errno;
}
