/* The launchers of launchers.cu. scenarios.c has the original loop of each. */
#ifdef __cplusplus
extern "C" {
#endif

enum fault { NO_FAULT, SUM_RACE, NEIGHBOUR_RACE, WRONG_INDEX, HOST_POINTER, MISSING_BARRIER, SHARED_RACE };

struct body {
    double mass;
    double *trail;
    int steps;
};

struct grid {
    int n;
    double *u;
    double last;
};

struct summary {
    double sum, most, latest;
    long where, count;
    unsigned char bits;
    float least;
};

struct bins {
    int counts[7];
    double weights[7];
    unsigned char bytes[7];
    short least[7];
    float most[7];
    long long bits[7];
};

/* If not negative, what lw_smooth and lw_bump give as their estimates. */
extern double smooth_seconds, bump_seconds;

int lw_smooth(long n, const double *from, double *to, int class_number);
int lw_bump(long low, long high, double *a, const double *extra, int has_extra, unsigned use, int has_bounds,
            int class_number);
int lw_rows_add(long count, long width, double **to, double **from, int has_bounds);
int lw_cube(long n, int ***cube);
int lw_bodies(long n, struct body *bodies);
int lw_through(struct grid **grid, int divisor, int *i);
int lw_scatter(long n, const int *index, double *a, int is_ascending);
int lw_summarise(long n, const double *a, struct summary *out);
int lw_float_sum(long n, const float *a, float *sum);
int lw_bin(long n, const double *a, struct bins *bins);
int lw_normalise(long rows, long width, double *a, enum fault fault);
int lw_reverse(long rows, long width, double *a, double *scratch);
int lw_number(long x, long y, long z, int *a);
int lw_faulty(long n, double *a, enum fault fault);

#ifdef __cplusplus
}
#endif
