/* cmocka, after the headers that it needs. */
#ifndef LW_TESTSUITE_UNIT_H
#define LW_TESTSUITE_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define LW_TEST(name) static void name(__attribute__((unused)) void **state)

#endif
