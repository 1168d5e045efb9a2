#include "ui/cli.h"

#include <signal.h>

static void do_nothing(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    /* A write past `ulimit -f` then fails as on a full disk. SIG_IGN would pass to the user's programs. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    return lw_main(argc, argv);
}
