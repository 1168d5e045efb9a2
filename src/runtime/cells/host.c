#undef _FORTIFY_SOURCE /* its longjmp refuses to change stacks */
#include "host.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { CONTROL = 3, PACKET_BYTES = 65536, MOST_WORDS = 1024, RETRY_MICROSECONDS = 250 };

typedef struct stretch {
    uintptr_t start;
    size_t size;
    const char *key; /* of a device variable, as is the rest */
    void *saved;
    struct stretch *next;
} stretch;

bool lw_host_checks_races, lw_host_gives_times;
const char *lw_host_folder;

static stretch *images, *variables, *symbols;
static lw_cell_device device;
static void *library;
static int (*in_parallel)(void); /* OpenMP's, if a cell has loaded it */
static char **arguments;
static sigjmp_buf cell_start;
static char cause[1024];
static int step_serial;
static bool is_saving; /* the device's variables, at the end of a cell */
static volatile sig_atomic_t is_running, is_copying, is_interrupted;

void lw_host_send(const char *const *words)
{
    static char packet[PACKET_BYTES];
    size_t size = 0;
    for (; *words; words++)
        size += (size_t)snprintf(packet + size, sizeof packet - size, "%.4000s", *words) + 1;
    fflush(NULL);
    if (send(CONTROL, packet, size, MSG_NOSIGNAL) < 0)
        _exit(EXIT_FAILURE);
}

void lw_host_await_reply(void)
{
    char reply;
    if (TEMP_FAILURE_RETRY(recv(CONTROL, &reply, 1, 0)) <= 0)
        _exit(EXIT_FAILURE);
}

__attribute__((noreturn)) static void give_up(const char *why)
{
    lw_host_send((const char *[]){"lost", why, NULL});
    _exit(EXIT_FAILURE);
}

/* ---- What the cells hold ---- */

static stretch *add_stretch(stretch **list, uintptr_t start, size_t size)
{
    stretch *added = malloc(sizeof *added);
    if (!added)
        give_up("the host is out of memory");
    *added = (stretch){start, size, .next = *list};
    return *list = added;
}

static bool holds(const stretch *list, uintptr_t address)
{
    while (list && address - list->start >= list->size)
        list = list->next;
    return list;
}

bool lw_host_is_in_cell(uintptr_t address)
{
    return holds(images, address);
}

bool lw_host_is_variable(uintptr_t address)
{
    return holds(variables, address);
}

void lw_cell_variable(const void *bytes, size_t size)
{
    add_stretch(&variables, (uintptr_t)bytes, size);
}

static int note_image(struct dl_phdr_info *info, size_t size, void *path)
{
    (void)size;
    size_t end = 0;
    if (strcmp(info->dlpi_name, path) != 0)
        return 0;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && part->p_vaddr + part->p_memsz > end)
            end = part->p_vaddr + part->p_memsz;
    add_stretch(&images, info->dlpi_addr, end);
    return 1;
}

void lw_host_copy(void *to, const void *from, size_t size)
{
    is_copying = !device.copy;
    const char *why = device.copy ? device.copy(to, from, size) : (memcpy(to, from, size), NULL);
    is_copying = false;
    if (why)
        lw_cell_stop("the data cannot be copied: %s", why);
}

void lw_host_wait(void)
{
    const char *why = device.wait ? device.wait() : NULL;
    if (why)
        lw_cell_stop("the GPU reports: %s", why);
}

void lw_cell_symbol(const char *key, void *address, size_t size)
{
    stretch *symbol = symbols;
    while (symbol && strcmp(symbol->key, key) != 0)
        symbol = symbol->next;
    if (symbol && !is_saving)
        lw_host_copy(address, symbol->saved, size);
    if (!is_saving)
        return;
    if (!symbol) {
        symbol = add_stretch(&symbols, 0, size);
        symbol->key = key;
        if (!(symbol->saved = malloc(size)))
            give_up("the host is out of memory");
    }
    lw_host_copy(symbol->saved, address, size);
}

/* ---- Ending a cell early ---- */

static bool can_jump(void)
{
    return is_running && gettid() == getpid() && !(in_parallel && in_parallel());
}

void lw_host_stop_if_asked(void)
{
    if (!is_running)
        siglongjmp(cell_start, 1);
}

__attribute__((noreturn)) static void leave_cell(void)
{
    if (!can_jump())
        give_up(*cause ? cause : "a thread called exit");
    is_running = false;
    lw_leave_emulated_kernel();
    siglongjmp(cell_start, 1);
}

void lw_cell_stop(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    leave_cell();
}

/* The linker sends the cells' own calls here. */
void lw_cell_exit(int status) __asm__("__wrap_exit");
void lw_cell_abort(void) __asm__("__wrap_abort");
void lw_cell_assert(const char *test, const char *file, unsigned line) __asm__("__wrap___assert_fail");

void lw_cell_exit(int status)
{
    if (status)
        lw_cell_stop("it called exit(%d)", status);
    leave_cell();
}

void lw_cell_abort(void)
{
    lw_cell_stop("it called abort");
}

void lw_cell_assert(const char *test, const char *file, unsigned line)
{
    lw_cell_stop("the assertion `%s` failed, at %s:%u", test, file, line);
}

/* Only a cell's own code can be left at any point. A library may hold a lock, or be half-way through a
 * change. */
static bool is_in_own_code(const ucontext_t *context)
{
#if defined __x86_64__
    return lw_host_is_in_cell((uintptr_t)context->uc_mcontext.gregs[REG_RIP]);
#elif defined __aarch64__
    return lw_host_is_in_cell(context->uc_mcontext.pc);
#else
    return !context;
#endif
}

static void on_fault(int number, siginfo_t *fault, void *context)
{
    if (!can_jump() || !(is_copying || is_in_own_code(context))) {
        signal(number, SIG_DFL);
        raise(number);
    } else if (number == SIGFPE) {
        lw_cell_stop("it divided an integer by zero");
    } else if (number == SIGILL) {
        lw_cell_stop("it came to an illegal instruction, which compilers put where the code has no meaning");
    } else {
        lw_cell_stop("it used the address %p, which it does not own (a segmentation fault)", fault->si_addr);
    }
}

static void retry_in(long microseconds)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

/* The engine ends the process if no moment comes soon at which the cell can be left. */
static void on_interrupt(int number, siginfo_t *fault, void *context)
{
    (void)fault;
    is_interrupted |= number == SIGINT;
    if (!is_running || !is_interrupted)
        return;
    if (can_jump() && is_in_own_code(context))
        lw_cell_stop("it was interrupted");
    retry_in(RETRY_MICROSECONDS);
}

static void catch_signals(void)
{
    static char stack[1 << 18];
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigaction(faults[i], &action, NULL);
    action.sa_sigaction = on_interrupt;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
}

/* ---- Running a cell ---- */

void lw_cell_step(int serial, int (*step)(void))
{
    step_serial = serial;
    if (is_interrupted)
        lw_cell_stop("it was interrupted");
    int result = step();
    if (result)
        lw_cell_stop("it returned %d", result);
}

void lw_cell_main(void)
{
    int (*start)(int, char **, char **) = (int (*)(int, char **, char **))dlsym(library, "main");
    if (!start || !lw_host_is_in_cell((uintptr_t)start))
        lw_cell_stop("no cell has defined main");
    int count = 0;
    while (arguments[count])
        count++;
    optind = 0;
    int status = start(count, arguments, environ) & 0xFF;
    if (status)
        lw_cell_stop("main returned %d", status);
}

static void call(const char *name)
{
    void (*entry)(void) = (void (*)(void))dlsym(library, name);
    /* The name may also be found in an earlier library, which this one needs. */
    if ((uintptr_t)entry - images->start < images->size)
        entry();
}

static void run(bool is_timed)
{
    void (*find_device)(lw_cell_device *) = (void (*)(lw_cell_device *))dlsym(library, "lw_cell_find_device");
    if (find_device)
        find_device(&device);
    if (!in_parallel)
        in_parallel = (int (*)(void))dlsym(library, "omp_in_parallel");
    lw_start_emulated_cell();
    if (!sigsetjmp(cell_start, 1)) {
        is_running = true;
        call("lw_cell_keep_symbols");
        if (is_timed)
            lw_cell_start_timer();
        call("lw_cell_run");
        if (is_timed)
            lw_cell_stop_timer();
    }
    is_running = is_copying = is_interrupted = false;
    retry_in(0);
    if (!device.wait)
        return;
    /* An error that a second wait still gives has spoilt the context for good. */
    const char *unchecked = device.take_error(), *waited = device.wait();
    if (waited && (waited = device.wait())) {
        snprintf(cause, sizeof cause, "the GPU reports: %s", waited);
        give_up(cause);
    }
    if (unchecked && !*cause)
        fprintf(stderr, "warning: a CUDA call or launch of this cell failed: %s\n", unchecked);
    /* Their addresses are found anew, since the cell may have reset the device. */
    is_saving = true;
    if (!sigsetjmp(cell_start, 1)) {
        is_running = true;
        call("lw_cell_keep_symbols");
    }
    is_running = is_saving = false;
}

static void obey(char **words)
{
    *cause = 0;
    is_interrupted = false;
    step_serial = 0;
    lw_host_checks_races = strchr(words[2], 'r');
    lw_host_gives_times = strchr(words[2], 't');
    arguments = words + 3;
    /* Deep binding puts a cell's names before the C library's, and newer cells' before older ones'. */
    library = dlopen(words[1], (strchr(words[2], 'l') ? RTLD_LAZY : RTLD_NOW) | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!library) {
        lw_host_send((const char *[]){"failed", "-1", dlerror(), NULL});
        return;
    }
    dl_iterate_phdr(note_image, words[1]);
    if (strcmp(words[0], "run") == 0)
        run(strchr(words[2], 'w'));
    char serial[16];
    snprintf(serial, sizeof serial, "%d", step_serial);
    lw_host_send(*cause ? (const char *[]){"failed", serial, cause, NULL} : (const char *[]){"done", NULL});
}

int main(int argc, char **argv)
{
    static char packet[PACKET_BYTES + 1];
    if (argc != 2)
        return EXIT_FAILURE;
    lw_host_folder = argv[1];
    setvbuf(stdout, NULL, _IOLBF, 0);
    catch_signals();
    pid_t self = getpid();
    for (ssize_t size;
         getpid() == self && (size = TEMP_FAILURE_RETRY(recv(CONTROL, packet, PACKET_BYTES, 0))) > 0;) {
        char *words[MOST_WORDS + 1] = {0};
        size_t count = 0;
        for (char *at = packet; at < packet + size && count < MOST_WORDS; at += strlen(at) + 1)
            words[count++] = at;
        if (count > 3)
            obey(words);
    }
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}
