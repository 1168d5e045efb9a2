/* Every way in which host code may read or write an array that the device holds. All memory can stay tracked. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SWAP(a, b) do { double t_ = a; a = b; b = t_; } while (0)
#define BUMP_AND_SHOW(u) u[1] += 1; printf("%g\n", u[2])

struct field { long n; double time; double *u; };
struct cell { double value; unsigned flag : 1; };
static double table[64], plane[8][8];
static int order[64];

static void step(int n, double *u)
{
    for (int i = 0; i < n; i++)
        u[i] = u[i] * 0.5 + i;
}

static void advance(struct field *f)
{
    for (int i = 0; i < f->n; i++)
        f->u[i] += f->time;
}

static void show(int n, const double *u)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum = sum * 0.99 + u[i];
    printf("%.12g\n", sum);
}

static double at(const double *u, int i) { return u[i]; }
static void put(double *u, long i, double value) { u[i] = value; }
static double last_of(const double *end) { return end[-1]; }
static double fold(const double *u, int n) { return n ? fold(u, n - 1) * 0.9 + u[n - 1] : 0; }
static double doubled(const double *u) { return 2 * u[3]; }
static int by_table(const void *a, const void *b) { return table[*(const int *)a] < table[*(const int *)b] ? 1 : -1; }

static void places(int n, double *u)
{
    int k = 2;
    step(n, u); u[n / 3] += 1;
    step(n, u); u[0] = 7;
    step(n, u); u[k++] = 3;
    step(n, u); u[k] = u[k + 1];
    step(n, u); u[3] = doubled(u);
    step(n, u); u[(int)u[0] % n] -= 1;
    step(n, u); k > 9 && (u[4] = 0);
    step(n, u); { int j = 5, first = u[j]; printf("%d\n", first); }
    step(n, u); printf("%g\n", last_of(u + n));
    step(n, u); modf(2.5, &u[6]);
    step(n, u); sscanf("4.5 x", "%lf %lf", &u[7], &u[8]);
    step(n, u); SWAP(u[0], u[n - 1]);
    step(n, u); { BUMP_AND_SHOW(u); }
    step(n, u); assert(u[9] > 0);
    step(n, u); show(n, u);
}

static void loops(int n, double *u, unsigned none)
{
    double carry = 1;
    int i;
    step(n, u); for (i = 1; i <= n / 2; i++) u[i] = carry = carry * 1.01 + 1;
    step(n, u); for (i = 0; i < n; i++) { if (i == 5) break; u[i] = carry++; }
    step(n, u); for (i = 0; i < n; i++) if (i % 2) u[i] = carry *= 1.001;
    step(n, u); for (i = 0; i < n - 1; i++) { u[i] = carry *= 1.001; i++; }
    step(n, u); for (i = 1; i < n; i++) u[i] = u[i - 1] * 0.5;
    step(n, u); for (unsigned j = 3; j < none; j++) u[j] = carry *= 1.001;
    step(n, u); for (i = 0; i < 4; i++) u[n - 1 - i] = carry *= 1.001;
    step(n, u); for (i = 0; i < 4; i++) u[i + i] = carry *= 1.001;
    step(n, u); for (i = 2; i < 9; i++) put(u, i + 1, carry = at(u, i) + carry / 2);
    step(n, u); for (double *p = u; p < u + n; p += 7) printf("%g\n", *p);
    step(n, u); for (i = 0; i < 3; i++) { const double *row = u + 4 * i; printf("%g\n", row[1]); }
    step(n, u); printf("%.12g\n", fold(u, n));
    step(n, u); show(n, u);
}

static void control(int n, double *u)
{
    int turns = 0;
    u[0] = 100;
    while (u[0] > 1)
        step(n, u);
    for (u[1] = 50; u[1] > 3; u[2] += 1)
        step(n, u);
    do
        step(n, u);
    while (u[0] > 0.1);
again:
    u[3] += 1;
    step(n, u);
    if (++turns < 3)
        goto again;
    for (turns = 0; turns < 4; turns++) {
        switch (turns) {
        case 0: u[4] = 1; step(n, u);
        case 1: u[5] += 1; break;
        default: show(n, u);
        }
        if (turns == 1) step(n, u); else if (u[6] > 0) u[6]++; else continue;
        step(n, u);
    }
    turns = 0;
    if (n > 1)
        goto inside;
    while (turns < 3) {
        puts("turn");
inside:
        printf("%g\n", u[turns++]);
    }
    void (*visit)(int, const double *) = show;
    step(n, u);
    visit(n, u);
}

static double *library(int n, double *u)
{
    double *v = malloc(n * sizeof *v), kept[4];
    FILE *file = tmpfile();
    step(n, u); memcpy(v, u, n * sizeof *u);
    step(n, v); memset(u + 2, 0, 5 * sizeof *u);
    step(n, u); memmove(u + 1, u, (n - 1) * sizeof *u);
    step(n, u); memcpy(kept, u + 3, sizeof kept);
    step(n, u); memcpy(u, kept, sizeof kept);
    step(n, u); fwrite(v, sizeof *v, 5, file);
    rewind(file);
    step(n, u); printf("%d\n", (int)fread(u, sizeof *u, n, file));
    step(n, u); printf("%d\n", memcmp(u, v, 8) == 0);
    step(n, u); u = realloc(u, 4 * n * sizeof *u);
    show(n, u);
    free(v);
    v = calloc(n, sizeof *v);
    step(n, v); show(n, v);
    free(v);
    return u;
}

#define SET_BOTH(u, i) u[i] = 3; u[i + 1] += u[i]

static void several_statements(int n, double *u)
{
    SET_BOTH(u, 0);
    for (int turn = 0; turn < 2; turn++) {
        step(n, u);
        SET_BOTH(u, turn + 2);
        step(n, u); if (turn) SET_BOTH(u, 5);
    }
    show(n, u);
}

static double stepped(int n, double *u)
{
    step(n, u);
    return n / 8.0;
}

static void beside_launches(int n, double *u)
{
    u[1] = stepped(n, u);
    u[2] = stepped(n, u) / stepped(n / 2, u);
    double after = stepped(n, u) > 0 ? u[3] : 0;
    for (int turn = 0; stepped(n, u) && turn < 2 && u[4] > 0; u[5] = stepped(n, u))
        turn++;
    ((double *)memset(u + 6, 0, 2 * sizeof *u))[1] = after;
    show(n, u);
}

static void checkpoint(struct field *f)
{
    struct field again;
    FILE *file = tmpfile();
    advance(f); fwrite(f, sizeof *f, 1, file);
    rewind(file);
    if (fread(&again, sizeof again, 1, file) == 1) {
        advance(&again); show(again.n, again.u);
    }
}

/* Nothing calls this. */
void unused(struct field *f, long *count, void (*callback)(double *))
{
    *count += f->n;
    advance(f);
    callback(table);
}

static void variables(int n)
{
    static double kept[16];
    double fixed[16] = {1, 2, 3}, varying[n];
    char text[16] = "";
    struct cell cells[16] = {{0}};
    for (int i = 0; i < n; i++)
        varying[i] = i;
    step(16, kept); step(16, fixed); step(n, varying);
    show(16, kept); show(16, fixed); show(n, varying);
    for (int i = 0; i < 15; i++)
        text[i] = 'a' + i;
    printf("%s\n", text);
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < 16; i++)
            cells[i].value += i;
        cells[3].flag = 1;
        for (int i = 0; i < 4; i++)
            printf("%g %d\n", cells[i].value, cells[i].flag);
    }
}

/* The pointer is null whenever the loops do not run, or the flag is off. */
static void maybe(int count, int flag, const struct field *f)
{
    for (int i = 0; i < count; i++)
        printf("%g\n", f->u[i]);
    for (int i = 0; i < 2; i++)
        printf("%g\n", flag ? f->u[i] : 0);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 40;
    double *u = calloc(n, sizeof *u);
    places(n, u);
    loops(n, u, argc);
    control(n, u);
    u = library(n, u);
    variables(n);
    variables(n + 1);

    struct field f = {n, 1, u};
    for (f.time = 0; f.time < 3; f.time++)
        advance(&f);
    checkpoint(&f);
    beside_launches(n, u);
    several_statements(n, u);
    maybe(0, 0, NULL);
    maybe(2, 1, &f);

    for (int i = 0; i < 64; i++) {
        table[i] = i * 37 % 64;
        order[i] = i;
    }
    qsort(order, 64, sizeof *order, by_table);
    printf("%d %d\n", order[0], order[63]);
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < 8; i++)
            for (int j = 0; j < 8; j++)
                plane[i][j] += i * j;
        for (int j = 1; j < 8; j++)
            plane[2][j] += plane[2][j - 1];
        for (int i = 1; i < 8; i++)
            plane[i][7] += plane[i - 1][7];
    }
    show(64, plane[0]);
    free(u);
    return 0;
}
