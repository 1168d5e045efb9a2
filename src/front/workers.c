/* libclang can crash or hang, so each file is parsed in a child process, as many at once as there are cores.
 */
#include "base/child.h"
#include "front/ids.h"
#include "front/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The stack is enough for ten times the nesting that is allowed, and runs out soon on what is far deeper. */
enum { MOST_WORKERS = 16, STACK_BYTES = 24 << 20, GUARD_BYTES = 1 << 20, SIGNAL_STACK_BYTES = 1 << 16 };
enum { POLL_MILLISECONDS = 50 };
enum { EXIT_NO_PARSER = 70, EXIT_STACK_FULL = 71, EXIT_NO_RESOURCES = 72 };

/* ---- In the child ---- */

typedef struct {
    const lw_job *job;
    int pipe;
} assignment;

static uintptr_t stack_top;

static void on_fault(int number, siginfo_t *fault, G_GNUC_UNUSED void *context)
{
    if (stack_top - (uintptr_t)fault->si_addr < (uintptr_t)STACK_BYTES + GUARD_BYTES)
        _exit(EXIT_STACK_FULL);
    (void)signal(number, SIG_DFL);
}

static void *parse_and_send(void *data)
{
    const assignment *task = data;
    stack_top = (uintptr_t)__builtin_frame_address(0);
    sigaltstack(&(stack_t){.ss_sp = g_malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);

    lw_image *image = lw_parse(lw_arena_new(), task->job);
    if (!image)
        _exit(EXIT_NO_PARSER);
    size_t size = 0;
    const void *bytes = g_bytes_get_data(lw_image_write(image), &size);
    FILE *out = fdopen(task->pipe, "wb");
    _exit(out && fwrite(bytes, 1, size, out) == size && fclose(out) == 0 ? 0 : EXIT_NO_RESOURCES);
}

G_GNUC_NORETURN static void run_child(const lw_job *job, int pipe, double seconds)
{
    lw_enter_child(seconds);
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE);
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);

    pthread_attr_t attributes;
    pthread_t thread = 0;
    assignment task = {job, pipe};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    if (pthread_create(&thread, &attributes, parse_and_send, &task) == 0)
        pthread_join(thread, NULL);
    _exit(EXIT_NO_RESOURCES);
}

/* ---- In the parent ---- */

typedef struct {
    lw_job *job;
    pid_t pid;
    GByteArray *received;
} worker;

typedef struct {
    lw_arena *arena;
    double seconds;
    size_t count;
    worker workers[MOST_WORKERS];
    struct pollfd pipes[MOST_WORKERS];
} pool;

static void fail(lw_job *job, const char *id, const char *message, const char *remedy)
{
    job->failure = (lw_diagnostic){.id = id, .path = job->path, .message = message, .remedy = remedy};
}

static void explain_exit(pool *p, lw_job *job, int status)
{
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code == EXIT_STACK_FULL)
        fail(job, LW_ERROR_TOO_DEEP,
             lw_format(p->arena, "the code is nested far past the limit of %d levels", LW_MAX_DEPTH),
             "split the longest expression or the deepest nest of statements");
    else if (code == EXIT_NO_PARSER)
        fail(job, LW_ERROR_BAD_FLAGS, "the parser would not start with this file's flags and folder",
             "check the flags after `--`, such as -std=, or the file's entry in compile_commands.json");
    else if (lw_ran_out_of_time(status))
        fail(job, LW_ERROR_TOO_LARGE,
             lw_format(p->arena, "parsing took longer than the limit of %g seconds", p->seconds),
             "split the file, or leave it out");
    else
        fail(job, LW_ERROR_PARSER_FAILED,
             lw_format(p->arena, "the parser stopped on this file (%s)",
                       WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it could not finish"),
             "check that memory is free and that your compiler takes the file, or leave it out");
}

static void start(pool *p, lw_job *job)
{
    int ends[2] = {-1, -1};
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        run_child(job, ends[1], p->seconds);
    }
    if (pid < 0) {
        fail(job, LW_ERROR_PARSER_FAILED,
             lw_format(p->arena, "cannot start the parser: %s", g_strerror(errno)),
             "free some memory or processes, and try again");
        close(ends[0]);
    } else {
        p->workers[p->count] = (worker){job, pid, g_byte_array_new()};
        p->pipes[p->count++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    }
    close(ends[1]);
}

static void finish(pool *p, size_t index)
{
    worker *done = &p->workers[index];
    close(p->pipes[index].fd);
    int status = 0;
    while (waitpid(done->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0 && done->received->len > 0)
        done->job->image = g_byte_array_free_to_bytes(done->received);
    else {
        explain_exit(p, done->job, status);
        g_byte_array_unref(done->received);
    }
    p->count--;
    p->workers[index] = p->workers[p->count];
    p->pipes[index] = p->pipes[p->count];
}

static void receive(pool *p)
{
    if (poll(p->pipes, p->count, POLL_MILLISECONDS) <= 0)
        return;
    for (size_t i = p->count; i-- > 0;) {
        if (!p->pipes[i].revents)
            continue;
        guint8 buffer[1 << 16];
        ssize_t size = read(p->pipes[i].fd, buffer, sizeof buffer);
        if (size > 0)
            g_byte_array_append(p->workers[i].received, buffer, size);
        else if (size == 0 || errno != EINTR)
            finish(p, i);
    }
}

static void abandon(pool *p)
{
    while (p->count > 0) {
        kill(p->workers[0].pid, SIGKILL);
        finish(p, 0);
    }
}

bool lw_run_jobs(lw_arena *arena, lw_jobs *jobs, double seconds_each, const lw_progress *progress)
{
    pool p = {.arena = arena, .seconds = seconds_each};
    size_t most = MIN(g_get_num_processors(), (guint)MOST_WORKERS);
    LW_VEC(lw_job *) due = {0};
    LW_EACH(job, *jobs)
        if (!job->failure.id && !job->image)
            LW_PUSH(arena, due, job);
    for (size_t started = 0; started < due.count || p.count > 0;) {
        if (!lw_proceed(progress, "Reading the C files", started - p.count, due.count)) {
            abandon(&p);
            return false;
        }
        if (started < due.count && p.count < most)
            start(&p, due.items[started++]);
        else
            receive(&p);
    }
    return true;
}
