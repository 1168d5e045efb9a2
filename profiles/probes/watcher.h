/* Included ahead of each file of a program in which one loop is watched. See watcher.c. */
int lw_watch_run(void);
int lw_watch_trip(void);
void lw_watch_end_run(int *unused);
void lw_watch_end_trip(int *marker);
void lw_watch_scalar(const volatile void *address, unsigned long size, const char *name);

struct lw_watch_span {
    const volatile void *start;
    unsigned long size;
};
void lw_watch_forget(struct lw_watch_span *span);

#define LW_WATCH_RUN int lw_run __attribute__((cleanup(lw_watch_end_run))) = lw_watch_run();
#define LW_WATCH_TRIP int lw_trip __attribute__((cleanup(lw_watch_end_trip))) = lw_watch_trip();
/* Taking a variable's address also makes the compiler report its loads and stores. */
#define LW_WATCH_SCALAR(name) lw_watch_scalar(&name, sizeof name, #name);
#define LW_WATCH_IGNORE(name) lw_watch_scalar(&name, sizeof name, 0);
/* What is known of a variable of the loop's body ends with its scope. */
#define LW_WATCH_OWN(name)                                                                                   \
    struct lw_watch_span lw_span_##name __attribute__((cleanup(lw_watch_forget))) = {&name, sizeof name};
