/* A time loop whose kernels, copies and output are in different functions and files. */
struct grid {
    int nx, ny;
    double time;
    double *u, *old, *source;
    double **rows;
};

struct grid *grid_new(int nx, int ny);
void diffuse(struct grid *g);
void accumulate(int nx, int ny, double **rows, const double *u);
void output(const struct grid *g, int step);
