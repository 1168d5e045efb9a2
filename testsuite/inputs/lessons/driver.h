/* What drives a lesson's code. test_lessons.py writes the driver of most lessons from their signatures. One
 * that needs more has a file ID.c here, which follows its code and defines drive(); AFTER is 0 or 1 there. */
#ifndef DRIVER_H
#define DRIVER_H

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SIZE = 37, CAPACITY = 2 * SIZE * SIZE };

/* CAPACITY elements that depend only on the name. Reals lie between -0.5 and 1.5, and the first SIZE
 * integers are a permutation. */
double *reals(const char *name);
int *integers(const char *name);

void show(double value);
void show_reals(const double *values, int count);
void show_integers(const int *values, int count);

typedef struct {
    const char *name;
    void (*drive)(void);
} side;
/* The gathered file defines these. The list ends with a null name. */
extern const side sides[];
void *allocate(size_t size);

#ifdef __cplusplus
}
#endif

#endif
