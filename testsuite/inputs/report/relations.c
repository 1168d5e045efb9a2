/* Nests with known dependences. A test finds each by the name of its function. */
void wavefront(int n, int m, double *a)
{
    for (int i = 1; i < n; i++)
        for (int j = 1; j < m - 1; j++)
            a[i * m + j] = a[(i - 1) * m + j + 1] + a[i * m + j - 1];
}

void product(int n, double c[restrict n][n], double a[restrict n][n], double b[restrict n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
}

void backwards(int n, double *a)
{
    for (int i = n - 3; i >= 0; i--)
        a[i] = a[i + 2] * 2;
}

void strided(int n, double *a)
{
    for (int i = 0; i < n; i += 2)
        a[i + 1] = a[i] + a[i + 5];
}

void apart(int n, double *a)
{
    for (int i = 0; i < n; i++)
        a[2 * i] = a[2 * i + 3];
}

void shifted(int n, int gap, double *a)
{
    for (int i = 0; i < n; i++)
        a[i + gap] = a[i] + 1;
}

void indirect(int n, const int *to, double *a)
{
    for (int i = 0; i < n; i++)
        a[to[i]] = a[i] + 1;
}

void walking(int n, double *restrict out, const double *restrict in)
{
    for (int i = 0; i < n; i++) {
        int at = 3 * i + 1;
        *out++ = in[at];
    }
}

void triangle(int n, double **l, double *x)
{
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            x[j] -= l[j][i] * x[i];
}

int puts(const char *text);
void printing(int n, double *a)
{
    for (int i = 1; i < n; i++) {
        a[i] = a[i - 1];
        puts("step");
    }
}

double grid[100][100];
void declared(int n)
{
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            grid[i][j] = grid[i - 1][j];
}

void spilling(int n, int m, int stride, double *a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i * stride + j] = i;
}

void renamed(int n, double *a)
{
    double *ahead = a + 3;
    for (int i = 0; i < n; i++)
        ahead[i] = a[i] + 1;
}

void rows(int n, int i, int k, double *a)
{
    if (i > k)
        for (int j = 0; j < n; j++)
            a[i * n + j] -= a[k * n + j];
}
