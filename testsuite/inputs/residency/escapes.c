/* Arrays that the host may touch where no hook can stand. Each has its own loop, and so its own class. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 32 };
#define FILL(a) for (int i = 0; i < N; i++) a[i] += i + 1
#define STEP_AND_PEEK(call, a) do { call; printf("%g\n", a[1]); } while (0)

static double at_exit[N], signalled[N], as_integer[N], same_expression[N], in_macro[N], jumped[N], resident[N];
static jmp_buf back;

static void report(void) { printf("%g\n", at_exit[3]); }
static void handle(int number) { printf("%g\n", signalled[number % N]); }

static void step_expression(void)
{
    FILL(same_expression);
}

static void step_macro(void)
{
    FILL(in_macro);
}

static void step_and_jump(void)
{
    double on_stack[N] = {0};
    FILL(on_stack);
    FILL(jumped);
    printf("%g\n", on_stack[5]);
    longjmp(back, 1);
}

int main(void)
{
    atexit(report);
    signal(SIGINT, handle);
    uintptr_t address = (uintptr_t)as_integer;
    for (int turn = 0; turn < 2; turn++) {
        FILL(at_exit);
        FILL(signalled);
        raise(SIGINT);
        signal(SIGINT, handle);
        FILL(as_integer);
        *(double *)(address + 8) *= 2;
        printf("%g\n", (step_expression(), same_expression[2]));
        STEP_AND_PEEK(step_macro(), in_macro);
        FILL(resident);
    }
    if (setjmp(back))
        printf("%g\n", jumped[4]);
    else
        step_and_jump();
    printf("%g %g\n", as_integer[1], resident[1]);
    return 0;
}
