/* What the functions of the C library, libm and POSIX do. A stream counts as part of the I/O, and not as
 * memory that is read or written. */
#include "analyses/program/facts.h"

#include <string.h>

enum {
    IO = 1 << LW_EFFECT_IO | 1 << LW_EFFECT_SETS_ERRNO,
    STATE = 1 << LW_EFFECT_HIDDEN_STATE,
    TIMER = 1 << LW_EFFECT_TIMER,
    EXIT = 1 << LW_EFFECT_EXIT,
    SETJMP = 1 << LW_EFFECT_SETJMP,
    ALLOCATES = 1 << LW_EFFECT_ALLOCATES,
    FREES = 1 << LW_EFFECT_FREES,
    SETS_ERRNO = 1 << LW_EFFECT_SETS_ERRNO,
    READS_ERRNO = 1 << LW_EFFECT_READS_ERRNO,
};

/* Functions that behave alike, with spaces between their names. */
typedef struct {
    const char *names, *arguments;
    unsigned effects;
    lw_pointer_use use;
} family;

static const family families[] = {
    /* Memory. */
    {"malloc calloc aligned_alloc memalign valloc pvalloc alloca _mm_malloc", "-", ALLOCATES,
     LW_USE_ALLOCATE},
    {"strdup strndup", "r-", ALLOCATES, LW_USE_ALLOCATE},
    {"realloc reallocarray", "r-", ALLOCATES | FREES, LW_USE_REALLOCATE},
    {"posix_memalign", "w-", ALLOCATES, LW_USE_ALLOCATE_INTO},
    {"asprintf", "wr", ALLOCATES, LW_USE_ALLOCATE_INTO},
    {"free cfree _mm_free", "-", FREES, LW_USE_PLAIN},
    {"memcpy memmove", "wr-", 0, LW_USE_COPY},
    {"bcopy", "rw-", 0, LW_USE_COPY_FORWARD},
    {"memset", "w-", 0, LW_USE_RETURN_FIRST},
    {"bzero explicit_bzero", "w-", 0, LW_USE_RETURN_FIRST},
    {"memcmp bcmp", "rr-", 0, LW_USE_PLAIN},
    {"qsort", "m-", 0, LW_USE_SORT},
    {"bsearch", "rr-", 0, LW_USE_SEARCH},

    /* Text. */
    {"strlen strnlen strcmp strncmp strcasecmp strncasecmp strcoll strspn strcspn atoi atol atoll atof", "r",
     0, LW_USE_PLAIN},
    {"strchr strrchr strstr strcasestr strpbrk memchr memrchr index rindex", "r", 0, LW_USE_RETURN_FIRST},
    {"strcpy strncpy stpcpy stpncpy", "wr", 0, LW_USE_RETURN_FIRST},
    {"strcat strncat", "mr", 0, LW_USE_RETURN_FIRST},
    {"strxfrm strftime", "wr", 0, LW_USE_PLAIN},
    {"strtol strtoll strtoul strtoull strtod strtof strtold strtoimax strtoumax", "rw-", SETS_ERRNO,
     LW_USE_SET_END},
    {"strtok strtok_r strsep basename __xpg_basename dirname", "m", STATE, LW_USE_KEEP},
    {"sprintf snprintf", "wr", 0, LW_USE_FORMAT},
    {"sscanf", "rrw", SETS_ERRNO, LW_USE_PLAIN},
    {"vsprintf vsnprintf vsscanf", "m", 0, LW_USE_ARGUMENT_LIST},
    {"isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper "
     "isxdigit "
     "tolower toupper toascii __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc localeconv",
     "-", 0, LW_USE_PLAIN},
    {"strerror", "-", STATE, LW_USE_PLAIN},

    /* Streams and files. */
    {"printf", "r", IO, LW_USE_FORMAT},
    {"fprintf dprintf", "-r", IO, LW_USE_FORMAT},
    {"vprintf vfprintf vscanf vfscanf", "r", IO, LW_USE_ARGUMENT_LIST},
    {"puts fputs", "r-", IO, LW_USE_PLAIN},
    {"scanf", "rw", IO, LW_USE_PLAIN},
    {"fscanf", "-rw", IO, LW_USE_PLAIN},
    {"fgets gets getcwd tmpnam", "w-", IO, LW_USE_RETURN_FIRST},
    {"getline getdelim", "m", IO | ALLOCATES | FREES, LW_USE_KEEP},
    {"fread", "w-", IO, LW_USE_BYTES},
    {"fwrite", "r-", IO, LW_USE_BYTES},
    {"read pread", "-w-", IO, LW_USE_BYTES},
    {"write pwrite", "-r-", IO, LW_USE_BYTES},
    {"fopen freopen fdopen popen open creat opendir tmpfile", "rr-", IO, LW_USE_OPEN},
    {"putchar putc fputc getchar getc fgetc ungetc getc_unlocked putc_unlocked getchar_unlocked "
     "putchar_unlocked fflush fclose pclose feof ferror clearerr fileno fseek fseeko ftell ftello rewind "
     "flockfile funlockfile close lseek dup dup2 fsync ftruncate isatty readdir closedir umask",
     "-", IO, LW_USE_PLAIN},
    {"remove rename unlink mkdir rmdir chdir chmod access system getenv setenv unsetenv setlocale fsetpos",
     "r", IO, LW_USE_PLAIN},
    {"stat lstat fstat fgetpos getrlimit", "rw", IO, LW_USE_PLAIN},
    {"mkstemp pipe gethostname uname", "m-", IO, LW_USE_PLAIN},
    {"setbuf setvbuf putenv", "m", IO, LW_USE_KEEP},
    {"getopt getopt_long getopt_long_only", "m", IO | STATE, LW_USE_KEEP},
    {"perror", "r", IO | READS_ERRNO, LW_USE_PLAIN},
    {"sleep usleep alarm getpid getppid getuid sysconf getpagesize", "-", IO, LW_USE_PLAIN},
    {"nanosleep", "rw", IO, LW_USE_PLAIN},

    /* Random numbers. */
    {"rand srand random srandom drand48 lrand48 mrand48 srand48", "-", STATE, LW_USE_PLAIN},
    {"rand_r erand48 nrand48 jrand48", "m", 0, LW_USE_PLAIN},

    /* Time. */
    {"clock omp_get_wtime MPI_Wtime __rdtsc ia32_rdtsc", "-", TIMER, LW_USE_PLAIN},
    {"time times gettimeofday clock_gettime timespec_get getrusage ftime", "w", TIMER, LW_USE_PLAIN},
    {"difftime omp_get_wtick", "-", 0, LW_USE_PLAIN},
    {"clock_getres", "w", 0, LW_USE_PLAIN},
    {"localtime gmtime ctime asctime", "r", STATE, LW_USE_PLAIN},
    {"localtime_r gmtime_r ctime_r", "rw", STATE, LW_USE_KEEP},
    {"mktime", "m", STATE, LW_USE_PLAIN},

    /* Control. */
    {"exit", "-", EXIT, LW_USE_EXIT},
    {"abort _exit _Exit quick_exit trap unreachable", "-", EXIT, LW_USE_PLAIN},
    {"__assert_fail __assert __assert_perror_fail longjmp _longjmp siglongjmp", "r", EXIT, LW_USE_PLAIN},
    {"setjmp _setjmp sigsetjmp __sigsetjmp", "w-", SETJMP, LW_USE_PLAIN},
    {"atexit", "-", STATE, LW_USE_AT_EXIT},
    {"signal sigaction pthread_create thrd_create", "m", IO | STATE, LW_USE_ASYNCHRONOUS},
    {"pthread_join pthread_mutex_init pthread_mutex_destroy pthread_mutex_lock pthread_mutex_unlock "
     "pthread_cond_wait pthread_cond_signal pthread_cond_broadcast pthread_barrier_init pthread_barrier_wait",
     "m", STATE, LW_USE_KEEP},
    {"sigemptyset sigfillset sigaddset", "m-", 0, LW_USE_PLAIN},
    {"omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_get_num_procs omp_set_num_threads "
     "omp_set_dynamic omp_in_parallel",
     "-", STATE, LW_USE_PLAIN},
    {"va_start va_end va_copy", "m", 0, LW_USE_PLAIN},
    {"assume_aligned", "-", 0, LW_USE_RETURN_FIRST},
    {"prefetch constant_p object_size", "-", 0, LW_USE_PLAIN},

    /* errno and the floating-point environment. */
    {"__errno_location", "-", SETS_ERRNO | READS_ERRNO, LW_USE_PLAIN},
    {"fetestexcept fegetexceptflag", "w-", READS_ERRNO, LW_USE_FLOAT_FLAGS},
    {"feclearexcept feraiseexcept fegetround", "-", STATE | SETS_ERRNO, LW_USE_PLAIN},
};

typedef struct {
    const char *names, *arguments;
    unsigned effects;
    int cost;
} maths_family;

/* Each name also stands for its forms that end in f and in l. */
static const maths_family real_maths[] = {
    {"fabs fmin fmax copysign floor ceil trunc round rint nearbyint creal cimag conj cproj huge_val inf "
     "isnan "
     "isinf finite signbit __isnan __isinf __finite __signbit __fpclassify",
     "-", 0, 1},
    {"fma", "-", 0, 2},
    {"fdim lround llround lrint llrint ldexp scalbn scalbln ilogb logb nextafter nexttoward", "-", SETS_ERRNO,
     4},
    {"frexp modf", "-w", 0, 4},
    {"nan", "r", 0, 1},
    {"sqrt", "-", SETS_ERRNO, 12},
    {"fmod remainder drem hypot cabs", "-", SETS_ERRNO, 25},
    {"remquo", "--w", SETS_ERRNO, 25},
    {"exp exp2 exp10 expm1 log log2 log10 log1p sin cos", "-", SETS_ERRNO, 30},
    {"sincos", "-w", SETS_ERRNO, 45},
    {"tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh cbrt erf erfc carg", "-", SETS_ERRNO, 50},
    {"pow", "-", SETS_ERRNO, 80},
    {"tgamma lgamma j0 j1 jn y0 y1 yn csqrt cexp clog cpow csin ccos ctan casin cacos catan csinh ccosh "
     "ctanh "
     "casinh cacosh catanh",
     "-", SETS_ERRNO, 120},
};

static const maths_family other_maths[] = {
    {"abs labs llabs imaxabs expect isfinite isnormal isinf_sign fpclassify isgreater isgreaterequal isless "
     "islessequal islessgreater isunordered popcount popcountl popcountll clz clzl clzll ctz ctzl ctzll ffs "
     "ffsl ffsll parity bswap16 bswap32 bswap64",
     "-", 0, 1},
    {"div ldiv lldiv", "-", 0, 20},
};

typedef struct {
    lw_library_function function;
    lw_pointer_use use;
} entry;

static void enter(GHashTable *table, const char *names, const char *suffix, entry model)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++) {
        entry *made = g_memdup2(&model, sizeof(model));
        made->function.name = g_strconcat(*name, suffix, NULL);
        g_hash_table_insert(table, (void *)made->function.name, made);
    }
}

static void enter_maths(GHashTable *table, const maths_family *maths, const char *suffix)
{
    entry model = {{NULL, maths->effects, maths->arguments, true, maths->cost}, LW_USE_PLAIN};
    enter(table, maths->names, suffix, model);
}

static void *make_table(G_GNUC_UNUSED void *unused)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (const family *f = families; f < families + G_N_ELEMENTS(families); f++)
        enter(table, f->names, "", (entry){{.effects = f->effects, .arguments = f->arguments}, f->use});
    for (size_t i = 0; i < G_N_ELEMENTS(real_maths); i++) {
        enter_maths(table, &real_maths[i], "");
        enter_maths(table, &real_maths[i], "f");
        enter_maths(table, &real_maths[i], "l");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(other_maths); i++)
        enter_maths(table, &other_maths[i], "");
    return table;
}

static const entry *find(const lw_function *function)
{
    static GOnce once = G_ONCE_INIT;
    static const char *const prefixes[] = {"__builtin_", "__isoc99_", "__isoc23_"};
    const char *name = function->name;
    if (function->body)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            name += strlen(prefixes[i]);
    return g_hash_table_lookup(g_once(&once, make_table, NULL), name);
}

const lw_library_function *lw_library_function_of(const lw_function *function)
{
    const entry *found = function ? find(function) : NULL;
    return found ? &found->function : NULL;
}

unsigned lw_library_effects(const lw_program_facts *facts, const lw_library_function *function)
{
    return function->effects |
           (facts->names_signgam && g_str_has_prefix(function->name, "lgamma") ? STATE : 0);
}

lw_pointer_use lw_pointer_use_of(const lw_function *function)
{
    const entry *found = find(function);
    return found ? found->use : LW_USE_PLAIN;
}

char lw_argument_letter(const lw_library_function *function, size_t index)
{
    return function->arguments[MIN(index, strlen(function->arguments) - 1)];
}
