#include "world.h"

#include "device.h"
#include "ranks.h"
#include "startup.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

enum { FAREWELL = 0, STEP_TAGS = 30000 };

lw_world_state lw_world = {.size = 1};
lw_rank_figures lw_figures;

static uint64_t steps;
static double start;
/* A rank that leaves tells the next how many steps it made. */
static MPI_Request farewell;
static uint64_t neighbours_steps = UINT64_MAX, heard;

static int neighbour(int direction)
{
    return (lw_world.rank + lw_world.size + direction) % lw_world.size;
}

/* ---- Waiting ---- */

int lw_begin_step(void)
{
    return FAREWELL + 1 + (int)(++steps % STEP_TAGS);
}

static void check_neighbour(void)
{
    int has_left = 0;
    if (farewell != MPI_REQUEST_NULL && MPI_Test(&farewell, &has_left, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
        has_left)
        neighbours_steps = heard;
    if (neighbours_steps < steps)
        lw_fatal("rank %d has left the program while the others go on; it may have run out of memory",
                 neighbour(-1));
}

void lw_await(MPI_Request *requests, size_t count)
{
    double before = lw_now();
    for (int is_done = 0; !is_done; check_neighbour())
        MPI_Testall((int)count, requests, &is_done, MPI_STATUSES_IGNORE);
    lw_figures.wait_seconds += lw_now() - before;
}

void lw_broadcast_set(const lw_intervals *pieces, uintptr_t shift, int root)
{
    LW_LIST(int) lengths = {0};
    LW_LIST(MPI_Aint) places = {0};
    for (size_t k = 0; k < pieces->count; k++)
        for (lw_interval rest = pieces->items[k]; lw_length(rest); rest.low += LW_LONGEST_MESSAGE) {
            LW_APPEND(lengths, (int)LW_MIN(lw_length(rest), LW_LONGEST_MESSAGE));
            LW_APPEND(places, (MPI_Aint)(rest.low + shift));
        }
    MPI_Datatype layout;
    MPI_Request request;
    MPI_Type_create_hindexed((int)lengths.count, lengths.items, places.items, MPI_BYTE, &layout);
    MPI_Type_commit(&layout);
    lw_begin_step();
    MPI_Ibcast(MPI_BOTTOM, 1, layout, root, MPI_COMM_WORLD, &request);
    lw_await(&request, 1);
    MPI_Type_free(&layout);
    lw_release(lengths.items);
    lw_release(places.items);
}

void lw_broadcast(void *bytes, size_t size, int root)
{
    lw_interval all = {(uintptr_t)bytes, (uintptr_t)bytes + size};
    if (size && lw_world.is_open && lw_world.size > 1)
        lw_broadcast_set(&(lw_intervals){&all, 1, 0}, 0, root);
}

void lw_combine_all(void *values, int count, MPI_Datatype type, MPI_Op operation)
{
    MPI_Request request;
    lw_begin_step();
    MPI_Iallreduce(MPI_IN_PLACE, values, count, type, operation, MPI_COMM_WORLD, &request);
    lw_await(&request, 1);
}

/* ---- Leaving ---- */

static void put_figures(FILE *file, const char *format, const lw_rank_figures *all)
{
    for (int rank = 0; rank < lw_world.size; rank++) {
        const lw_rank_figures *each = &all[rank];
        /* Whole numbers only, since the program may have chosen a locale with a decimal comma. */
        fprintf(file, format, rank, 1e6 * (each->seconds - each->transfer_seconds - each->wait_seconds),
                1e6 * each->transfer_seconds, 1e6 * each->wait_seconds, each->bytes_sent, each->messages,
                each->bytes_gathered, each->device_bytes, each->host_bytes);
    }
}

static void report_figures(void)
{
    enum { COUNT = sizeof lw_figures / sizeof(double) };
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    lw_figures.host_bytes = 1024.0 * (double)usage.ru_maxrss;
    lw_rank_figures *all = lw_zeroed((size_t)lw_world.size * sizeof *all);
    MPI_Gather(&lw_figures, COUNT, MPI_DOUBLE, all, COUNT, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (lw_set.trace)
        put_figures(stderr,
                    "lw: rank %d compute %.0f transfer %.0f wait %.0f sent %.0f messages %.0f gathered %.0f "
                    "device %.0f host %.0f\n",
                    all);
    FILE *file = lw_set.stats ? fopen(lw_set.stats, "a") : NULL;
    if (file) {
        put_figures(file, "rank\t%d\t%.0fe-6\t%.0fe-6\t%.0fe-6\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\n", all);
        fclose(file);
    }
    lw_release(all);
}

/* It was registered first, so the program's own exit handlers have run. */
static void leave_job(int status, void *unused)
{
    (void)unused;
    MPI_Request sent;
    fflush(NULL);
    lw_figures.seconds = lw_now() - start;
    MPI_Isend(&steps, 1, MPI_UINT64_T, neighbour(1), FAREWELL, MPI_COMM_WORLD, &sent);
    while (neighbours_steps == UINT64_MAX) {
        check_neighbour();
        usleep(100);
    }
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
    report_figures();
    lw_world.is_open = false;
    MPI_Finalize();
    /* The launcher ends the job at the first failure that it sees, which must be that of the first rank. */
    if (lw_world.rank > 0 && status != 0)
        _exit(0);
}

/* ---- Joining ---- */

static void start_again_on_ranks(const char *count, char **arguments)
{
    static char self[PATH_MAX];
    LW_LIST(const char *) words = {0};
    if (atoi(count) < 1 || count[strspn(count, "0123456789")])
        lw_fatal("LW_RANKS must be a whole number above 0, not '%s'", count);
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        lw_fatal("cannot find this program's own file (%s); start it with mpirun", strerror(errno));
    const char *const launcher[] = {"mpirun", "--quiet", "--oversubscribe", "-n", count, self};
    for (size_t k = 0; k < sizeof launcher / sizeof *launcher; k++)
        LW_APPEND(words, launcher[k]);
    do
        LW_APPEND(words, *++arguments);
    while (*arguments);
    unsetenv("LW_RANKS");
    execvp(*launcher, (char **)words.items);
    lw_fatal("LW_RANKS needs mpirun, which cannot be run (%s); install Open MPI, or load its module",
             strerror(errno));
}

static int place_on_node(void)
{
    MPI_Comm node;
    int place = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    MPI_Comm_free(&node);
    return place;
}

static bool takes_device_memory(void)
{
    const char *asked = getenv("LW_MPI_BUFFERS");
    if (asked && strcmp(asked, "host") != 0 && strcmp(asked, "device") != 0)
        lw_fatal("LW_MPI_BUFFERS must be host or device, not '%s'", asked);
    if (asked)
        return strcmp(asked, "device") == 0;
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return !lw_device_is_emulated && MPIX_Query_cuda_support();
#else
    return false;
#endif
}

/* The ranks must agree on where each loop runs, so nothing may be left to their own timings or devices. */
static void open_devices(void)
{
    lw_set.force = true;
    lw_set.start = LW_START_EARLY;
    lw_set.device = place_on_node();
    bool has_device = !lw_set.no_device && lw_need_device();
    int with_device = has_device;
    lw_combine_all(&with_device, 1, MPI_INT, MPI_SUM);
    if (with_device > 0 && !has_device)
        lw_fatal(
            "rank %d has no GPU (%s), though others have; give each rank one, or set LW_DEVICE=none for all",
            lw_world.rank, lw_startup_so_far()->text);
}

void lw_join_ranks(char **arguments)
{
    int support = 0;
    if (getenv("LW_RANKS"))
        start_again_on_ranks(getenv("LW_RANKS"), arguments);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &support);
    MPI_Comm_rank(MPI_COMM_WORLD, &lw_world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &lw_world.size);
    MPI_Irecv(&heard, 1, MPI_UINT64_T, neighbour(-1), FAREWELL, MPI_COMM_WORLD, &farewell);
    lw_world.is_open = true;
    on_exit(leave_job, NULL);
    if (lw_world.rank > 0) {
        lw_set.trace = false;
        lw_set.stats = NULL;
        unsetenv("CUDA_INJECTION64_PATH");
    }
    if (lw_world.size > 1) {
        lw_world.takes_device_memory = takes_device_memory();
        lw_share_streams();
        open_devices();
        lw_hook_ranks();
    }
    lw_figures.wait_seconds = 0; /* for the other ranks to start */
    start = lw_now();
}
