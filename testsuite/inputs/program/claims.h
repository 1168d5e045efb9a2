/* Calls of these functions are claims about their arguments, which testsuite/unit/program.c checks. So are
 * labels: live_X_… and dead_X_… are about the variable X, or errno, after the statement that they mark, and
 * reads_X_…, writes_X_…, spares_X_… (does not write), has_EFFECT_… and lacks_EFFECT_… about that statement. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void may_alias(const void *a, const void *b) {}
static void no_alias(const void *a, const void *b) {}
static void escapes(const void *a) {}
static void stays(const void *a) {}
static void points_before(const void *a) {}
static void points_within(const void *a) {}
static void constant(long expression, long value) {}
static void varying(long expression) {}
