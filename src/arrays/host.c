/* The CPU engine: the machine's C compiler, and threads that share out a kernel's outermost loop. */
#include "arrays/kernels.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In elements of tasks. A part is some tens of microseconds of work, and waking a thread takes as long. */
static const double work_of_part = 1 << 17;
enum { RETRIES = 3, MOST_PARTS = 256, MOST_RESULT_WORDS = 1 << 12 };

double lw_bc_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* ---- Compiling ---- */

/* glibc's vector functions are declared only under -ffast-math, which would change other results. */
static const char preamble[] =
    "#include <math.h>\n"
    "#include <stdbool.h>\n"
    "typedef long lw_word;\n"
    "#define LW_AS(type, word) (*(type *)&(word))\n"
    "#if defined __x86_64__ && __GLIBC_MINOR__ >= 22 && !defined __clang__\n"
    "#define LW_IN_LANES(name) __attribute__((simd(\"notinbranch\"))) __typeof__(name) name;\n"
    "LW_IN_LANES(exp) LW_IN_LANES(log) LW_IN_LANES(sin) LW_IN_LANES(cos)\n"
    "LW_IN_LANES(expf) LW_IN_LANES(logf) LW_IN_LANES(sinf) LW_IN_LANES(cosf)\n"
    "#endif\n";

static const char *command_in(const char *variable, const char *otherwise)
{
    const char *command = g_getenv(variable);
    return command && *command ? command : otherwise;
}

/* A Ctrl-C that the program survives ends its compiler too, and must not cost the batch its results. */
static bool spawn(GPtrArray *words, const char *variable, int retries)
{
    const GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    g_autoptr(GError) error = NULL;
    g_autofree char *messages = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)words->pdata, NULL, flags, NULL, NULL, NULL, &messages, &status, &error))
        return lw_bc_fail("no-compiler", "kernels need a compiler: %s; install one, or name it in %s",
                          error->message, variable);
    if (WIFSIGNALED(status) && retries > 0)
        return spawn(words, variable, retries - 1);
    return g_spawn_check_wait_status(status, NULL) ||
           lw_bc_fail("cannot-compile", "%s failed on a kernel; %s may name another compiler. It said:\n%s",
                      (char *)words->pdata[0], variable, messages);
}

bool lw_bc_run_compiler(const char *variable, const char *otherwise, const char *const *options,
                        const char *source, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) command = NULL;
    g_autofree char *output = g_strdup_printf("%s.%d.%08x", path, (int)getpid(), g_random_int());
    g_autofree char *input = g_strconcat(output, ".c", NULL);
    if (!g_shell_parse_argv(command_in(variable, otherwise), NULL, &command, &error))
        return lw_bc_fail("no-compiler", "%s is not a command: %s", variable, error->message);
    if (!g_file_set_contents_full(input, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
        return lw_bc_fail("no-cache", "%s; make room, or set LW_CACHE to another folder", error->message);
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *const files[] = {"-shared", "-fPIC", "-pipe", "-w", "-o", output, input, NULL};
    const char *const *lists[] = {(const char *const *)command, files, options};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *word = lists[i]; *word; word++)
            g_ptr_array_add(words, (char *)*word);
    bool is_made = spawn(words, variable, RETRIES) &&
                   (g_rename(output, path) == 0 ||
                    lw_bc_fail("no-cache", "cannot make %s: %s", path, g_strerror(errno)));
    g_unlink(input);
    g_unlink(output);
    return is_made;
}

/* With no fused multiply-add, each operation rounds as NumPy's does. */
static bool compile(const char *kernels, G_GNUC_UNUSED const char *folder, const char *path)
{
    static const char *const options[] = {"-O2",
                                          "-ftree-vectorize",
                                          "--param=vect-epilogues-nomask=0",
                                          "-march=native",
                                          "-fopenmp-simd",
                                          "-ffp-contract=off",
                                          "-fno-math-errno",
                                          "-fno-trapping-math",
                                          "-fno-strict-aliasing",
                                          "-fwrapv",
                                          "-lm",
                                          NULL};
    g_autofree char *source = g_strconcat(preamble, kernels, NULL);
    return lw_bc_run_compiler("LW_CC", "cc", options, source, path);
}

/* A home folder may be shared by machines of several kinds. */
static void *identify_processor(G_GNUC_UNUSED void *unused)
{
    g_autofree char *about = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GRegex) features =
        g_regex_new("^(flags|Features|cpu)\\s*:.*", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    bool is_known =
        g_file_get_contents("/proc/cpuinfo", &about, NULL, NULL) && g_regex_match(features, about, 0, &match);
    g_autofree char *line = is_known ? g_match_info_fetch(match, 0) : NULL;
    return g_strdup_printf("%s %s", command_in("LW_CC", "cc"), line ? line : g_get_host_name());
}

static const char *identity(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, identify_processor, NULL);
}

void *lw_bc_load_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        lw_bc_fail("cannot-load", "%s; set LW_CACHE to a folder from which code may be run", dlerror());
    return library;
}

const lw_bc_compiler lw_bc_c_compiler = {identity, compile, lw_bc_load_library, dlsym};

/* ---- Running ---- */

typedef struct {
    void (*run)(const lw_bc_word *arguments, long first, long end, lw_bc_word *results);
    const lw_bc_word *arguments;
    lw_bc_word *results;
    int result_count, parts;
    int64_t trips;
    int next_part;
    int helpers; /* that are still at work */
    GMutex lock;
    GCond finished;
} job;

static long start_of(const job *self, int part)
{
    return self->trips / self->parts * part + MIN(part, self->trips % self->parts);
}

static void take_parts(job *self)
{
    for (int part; (part = g_atomic_int_add(&self->next_part, 1)) < self->parts;)
        self->run(self->arguments, start_of(self, part), start_of(self, part + 1),
                  self->results + (size_t)part * self->result_count);
}

static void help(void *data, G_GNUC_UNUSED void *unused)
{
    job *self = data;
    take_parts(self);
    g_mutex_lock(&self->lock);
    self->helpers--;
    g_cond_signal(&self->finished);
    g_mutex_unlock(&self->lock);
}

static pid_t pools_process;

static void *make_pool(G_GNUC_UNUSED void *unused)
{
    const char *wanted = g_getenv("LW_THREADS");
    cpu_set_t cores;
    guint64 threads =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? (guint64)CPU_COUNT(&cores) : g_get_num_processors();
    if (wanted)
        g_ascii_string_to_unsigned(wanted, 10, 1, MOST_PARTS, &threads, NULL);
    pools_process = getpid();
    return threads > 1 ? g_thread_pool_new(help, NULL, (int)threads - 1, true, NULL) : NULL;
}

/* A forked child has none of its parent's threads. */
static void share_parts(job *self)
{
    static GOnce once = G_ONCE_INIT;
    GThreadPool *pool = g_once(&once, make_pool, NULL);
    int helpers = pool && pools_process == getpid()
                      ? MIN((int)g_thread_pool_get_num_threads(pool), self->parts - 1)
                      : 0;
    self->helpers = helpers;
    g_mutex_init(&self->lock);
    g_cond_init(&self->finished);
    for (int k = 0; k < helpers; k++)
        g_thread_pool_push(pool, self, NULL);
    take_parts(self);
    g_mutex_lock(&self->lock);
    while (self->helpers)
        g_cond_wait(&self->finished, &self->lock);
    g_mutex_unlock(&self->lock);
    g_cond_clear(&self->finished);
    g_mutex_clear(&self->lock);
}

/* The parts depend on the work alone, so a sum has the same bits with any number of threads. */
void lw_bc_run_on_host(const lw_bc_kernel *kernel, const lw_bc_word *arguments, int64_t trips, double work)
{
    double wanted = kernel->is_divisible ? MIN(work / work_of_part, (double)trips) : 1;
    job self = {.arguments = arguments,
                .result_count = kernel->result_count,
                .parts = (int)CLAMP(wanted, 1, MOST_PARTS),
                .trips = trips};
    self.parts = MIN(self.parts, MOST_RESULT_WORDS / MAX(self.result_count, 1));
    self.results = g_newa(lw_bc_word, (size_t)self.parts * self.result_count + 1);
    *(void **)&self.run = kernel->entry;
    if (self.parts == 1)
        self.run(arguments, 0, trips, self.results);
    else
        share_parts(&self);
    void (*end)(const lw_bc_word *arguments, const lw_bc_word *results, long parts);
    *(void **)&end = kernel->ending;
    if (end)
        end(arguments, self.results, self.parts);
}
