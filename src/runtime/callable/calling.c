/* One call of the library, which exit, abort and assert end in place of the process. */
#include "lw_callable.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

/* The original's library has no runtime. */
#pragma weak lw_accept_loans
#pragma weak lw_return_loans
#pragma weak lw_abandon_frames

static __thread jmp_buf *way_back; /* null in the program's other threads */
static char ending[1024];

static void end_call(void)
{
    if (!way_back)
        return;
    if (lw_abandon_frames)
        lw_abandon_frames((uintptr_t)__builtin_frame_address(0), (uintptr_t)way_back);
    longjmp(*way_back, 1);
}

void lw_exit_call(int status)
{
    snprintf(ending, sizeof ending, "called exit(%d)", status);
    end_call();
    exit(status);
}

void lw_abort_call(void)
{
    snprintf(ending, sizeof ending, "called abort()");
    end_call();
    abort();
}

void lw_fail_call(const char *test, const char *file, unsigned line, const char *function)
{
    snprintf(ending, sizeof ending, "failed the assertion `%s` in %s, at %s:%u", test, function, file, line);
    end_call();
    fprintf(stderr, "A thread %s\n", ending);
    abort();
}

static bool returns(void (*function)(lw_slot *), lw_slot *slots)
{
    jmp_buf here;
    way_back = &here;
    if (setjmp(here) != 0) {
        way_back = NULL;
        return false;
    }
    function(slots);
    way_back = NULL;
    return true;
}

const char *lw_library_call(void (*function)(lw_slot *), lw_slot *slots, lw_loan *loans, int count,
                            int class_number)
{
    if (lw_accept_loans)
        lw_accept_loans(loans, count, class_number);
    bool has_returned = returns(function, slots);
    if (lw_return_loans)
        lw_return_loans(loans, count);
    return has_returned ? NULL : ending;
}

void lw_library_flush(void)
{
    fflush(NULL);
}
