#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
static volatile sig_atomic_t interruption;

static void note_signal(int number)
{
    if (number != SIGCHLD)
        interruption = number;
}

void lw_catch_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        sigaction(caught[i], &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

void lw_exit_if_interrupted(void)
{
    if (interruption) {
        fputs("check: interrupted\n", stderr);
        exit(128 + interruption);
    }
}

double lw_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int open_or_give_up(const char *path, int flags)
{
    int file = open(path ? path : "/dev/null", flags | O_CLOEXEC, 0644);
    if (file < 0)
        lw_give_up("cannot open %s: %m", lw_shown(path ? path : "/dev/null"));
    return file;
}

static _Noreturn void become(const lw_launch *launch, const int streams[3], const sigset_t *mask, int failure)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (launch->file_limit)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){launch->file_limit, launch->file_limit});
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    for (size_t i = 0; i < launch->environment.count; i++) {
        char *setting = (char *)launch->environment.items[i];
        if (strchr(setting, '='))
            putenv(setting);
        else
            unsetenv(setting);
    }
    if (chdir(launch->folder) == 0)
        execvp(launch->path, (char *const *)launch->arguments.items);
    int cause = errno;
    _exit(write(failure, &cause, sizeof cause) < 0);
}

/* A pipe into the program, fed from our own input. That input may never end, so it is not read ahead of time.
 */
typedef struct {
    int pipe, record;
    bool has_room;
} relay;

static void stop_relay(relay *input)
{
    if (input->pipe >= 0) {
        close(input->pipe);
        close(input->record);
    }
    input->pipe = -1;
}

static void advance_relay(relay *input)
{
    input->has_room = !input->has_room;
    if (input->has_room)
        return;
    char chunk[PIPE_BUF];
    ssize_t size = read(STDIN_FILENO, chunk, sizeof chunk);
    if (size > 0 && write(input->record, chunk, (size_t)size) != size)
        lw_give_up("cannot keep a copy of the input: %m. Set TMPDIR to a folder with more room.");
    if (size <= 0 || write(input->pipe, chunk, (size_t)size) != size)
        stop_relay(input);
}

/* Leaves the child unreaped, so that its group's number stays ours. False if the time ran out. */
static bool await(pid_t child, double deadline, relay *input, const sigset_t *mask)
{
    while (!interruption) {
        siginfo_t change = {0};
        if (waitid(P_PID, (id_t)child, &change, WEXITED | WNOHANG | WNOWAIT) != 0 || change.si_pid)
            return true;
        if (deadline > 0 && lw_clock() > deadline)
            return false;
        struct pollfd wanted = {.fd = input->pipe, .events = POLLOUT};
        if (input->pipe >= 0 && input->has_room)
            wanted = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
        if (ppoll(&wanted, 1, &(struct timespec){.tv_nsec = 100000000}, mask) > 0)
            advance_relay(input);
    }
    return false;
}

static void make_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        lw_give_up("cannot make a pipe: %m");
}

static void open_streams(const lw_launch *launch, int streams[3], relay *input)
{
    *input = (relay){.pipe = -1};
    if (launch->relays_input) {
        int ends[2];
        make_pipe(ends);
        streams[0] = ends[0];
        *input = (relay){.pipe = ends[1], .record = open_or_give_up(launch->input, O_WRONLY | O_APPEND)};
    } else {
        streams[0] = open_or_give_up(launch->input, O_RDONLY);
    }
    streams[1] = open_or_give_up(launch->output, O_WRONLY | O_CREAT | O_TRUNC);
    streams[2] = launch->errors ? open_or_give_up(launch->errors, O_WRONLY | O_CREAT | O_TRUNC)
                                : fcntl(streams[1], F_DUPFD_CLOEXEC, 0);
}

lw_ending lw_run_process(const lw_launch *launch)
{
    lw_exit_if_interrupted();
    int streams[3], failure[2], cause = 0, status = 0;
    relay input;
    open_streams(launch, streams, &input);
    make_pipe(failure);
    sigset_t blocked, usual;
    sigemptyset(&blocked);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        sigaddset(&blocked, caught[i]);
    sigprocmask(SIG_BLOCK, &blocked, &usual);

    double start = lw_clock();
    pid_t child = fork();
    if (child < 0)
        lw_give_up("cannot start a process: %m");
    if (child == 0)
        become(launch, streams, &usual, failure[1]);
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    close(failure[1]);
    if (read(failure[0], &cause, sizeof cause) > 0)
        lw_give_up("cannot run %s: %s", lw_shown(launch->path), strerror(cause));
    close(failure[0]);

    bool ended = await(child, launch->time_limit > 0 ? start + launch->time_limit : 0, &input, &usual);
    double seconds = lw_clock() - start;
    if (!ended) {
        /* On this signal make deletes the file that it was writing. */
        kill(-child, SIGTERM);
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    stop_relay(&input);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    lw_exit_if_interrupted();
    if (!ended)
        return (lw_ending){LW_HUNG, 0, launch->time_limit};
    if (WIFSIGNALED(status))
        return (lw_ending){LW_CRASHED, WTERMSIG(status), seconds};
    return (lw_ending){LW_EXITED, WEXITSTATUS(status), seconds};
}

const char *lw_ending_text(lw_ending ending)
{
    if (ending.kind == LW_HUNG)
        return lw_text("hung, or is slow: it was stopped after %.3g s (--timeout SECONDS allows more)",
                       ending.seconds);
    if (ending.kind == LW_CRASHED && ending.code == SIGXFSZ)
        return "was stopped when a file of its output took half of the room that was left in TMPDIR";
    if (ending.kind == LW_CRASHED)
        return lw_text("crashed (signal %d, %s)", ending.code, strsignal(ending.code));
    return lw_text("exited with status %d", ending.code);
}
