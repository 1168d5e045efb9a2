#include "base/child.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WAIT_FACTOR = 10 };

void lw_leave_parent(void)
{
    /* The parent's handlers would redraw its screen or tidy its files. */
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void lw_enter_child(double seconds)
{
    lw_leave_parent();
    /* The limit is on processor time, so that a busy machine refuses nothing. The alarm ends a wait. */
    const struct timeval limit = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * G_USEC_PER_SEC)};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);
    alarm((unsigned)ceil(seconds * WAIT_FACTOR));
}

bool lw_ran_out_of_time(int status)
{
    return WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM);
}
