#include "claims.h"

double as_integer[1], in_union[1], by_bytes[1], in_file[1], variadic[1], buffered[1], threaded[1], handed[1];
double printed[1], compared[1], in_asm[1], untouched[1], through_void[1];

static void copy_bytes(char *to, const char *from, int n) { while (n--) *to++ = *from++; }
static void copy_any(void *to, const void *from, size_t n) { memcpy(to, from, n); }
static void *work(void *argument) { threaded[0] = 1; return argument; }
static double *first(int n, ...)
{
    va_list list;
    va_start(list, n);
    double *p = va_arg(list, double *);
    va_end(list);
    return p;
}

int main(int argc, char **argv)
{
    uintptr_t bits = (uintptr_t)as_integer;
    escapes(as_integer); may_alias((double *)(bits + 0), as_integer); no_alias((double *)bits, untouched);

    union { double *pointer; long bits; } word = {in_union};
    may_alias((double *)word.bits, in_union);

    double *p = by_bytes, *q;
    copy_bytes((char *)&q, (char *)&p, sizeof p);
    may_alias(q, by_bytes); no_alias(q, untouched);

    double *r = through_void, *s;
    copy_any(&s, &r, sizeof r);
    may_alias(s, through_void); stays(through_void);

    double *saved = in_file, *loaded;
    fwrite(&saved, sizeof saved, 1, stdout);
    fread(&loaded, sizeof loaded, 1, stdin);
    may_alias(loaded, in_file); no_alias(loaded, untouched); stays(in_file);

    may_alias(first(1, variadic), variadic);
    setbuf(stdout, (char *)buffered);
    escapes(buffered);
    pthread_t thread;
    pthread_create(&thread, NULL, work, handed);
    escapes(handed); escapes(threaded);
    __asm__("" : : "r"(in_asm));
    escapes(in_asm);

    fwrite(printed, 8, 1, stdout);
    stays(printed);
    if (compared && compared + 1 - compared == argc)
        stays(compared);

    char *raw = malloc(200);
    double *rounded = (double *)(((uintptr_t)raw + 63) & ~(uintptr_t)63);
    assert((uintptr_t)rounded % 64 == 0);
    may_alias(rounded, raw); no_alias(rounded, as_integer); stays(raw);

    char text[8], *end;
    strtod(text, &end);
    may_alias(end, text); may_alias(strchr(text, 'x'), text); no_alias(strchr(text, 'x'), argv[0]); stays(text);
    return 0;
}
