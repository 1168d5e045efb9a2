/* Runs libclang on one file, as nearly as can be in the way that the user's own compiler would read it. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>
#include <unistd.h>

static const char *const own_flags[] = {
    "-xc", "-Wno-everything",              /* which also lets old C through */
    "-ferror-limit=0", "-fspell-checking", /* with which more loops outlive an unknown name */
    "-fbracket-depth=1000", "-resource-dir", LW_CLANG_RESOURCES,
    /* glibc then has plain calls where it would have tables and checking variants. */
    "-D__NO_CTYPE", "-U_FORTIFY_SOURCE", "-D__malloc__(...)=__malloc__", /* for gcc's omp.h */
};

/* The macros by which code asks who compiles it. glibc must hear clang's answers, but the user's files must
 * hear their own compiler's, so in those each name is replaced by a stand-in of the same length. */
static const char *const identity_macros[] = {"__GNUC__",  "__GNUC_MINOR__",  "__GNUC_PATCHLEVEL__",
                                              "__clang__", "__clang_major__", "__clang_minor__",
                                              "__llvm__"};
enum { STAND_IN_AT = 1, STAND_IN_MARK = 'Q' };

typedef struct {
    lw_lowering *l;
    lw_strings extra_flags;
    LW_VEC(struct CXUnsavedFile) edited;
    GHashTable *originals;       /* the texts of the edited files, by real path */
    const char *compiler_macros; /* null until they are needed */
    bool for_target;
} parser;

static const char *name_for_clang(const lw_job *job)
{
    bool looks_like_flag = *job->path == '-' || *job->path == '@';
    return looks_like_flag || strcmp(job->directory, job->home) != 0 ? job->real_path : job->path;
}

static CXTranslationUnit run_clang(parser *p)
{
    lw_arena *arena = p->l->arena;
    lw_strings flags = {0};
    lw_parser_flags(arena, p->l->job->flags, p->for_target, &flags);
    for (size_t i = 0; i < G_N_ELEMENTS(own_flags); i++)
        LW_PUSH(arena, flags, own_flags[i]);
    LW_EACH(flag, p->extra_flags)
        LW_PUSH(arena, flags, *flag);
    const char *path = name_for_clang(p->l->job);
    return clang_parseTranslationUnit(
        clang_createIndex(0, 0), path, flags.items, (int)flags.count, p->edited.items, p->edited.count,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing);
}

/* What the user's compiler prints as it preprocesses nothing, with `flag`; empty if it cannot be run. */
static const char *ask_compiler(lw_lowering *l, const char *flag)
{
    const char *words[] = {l->job->compiler, flag, "-E", "-xc", "/dev/null", NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *out = NULL;
    g_autofree char *log = NULL;
    if (!g_spawn_sync(NULL, (char **)words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &log, NULL,
                      NULL))
        return "";
    return lw_format(l->arena, "%s%s", out, log);
}

/* ---- Headers that only the user's compiler has ---- */

static void add_header_folder(parser *p, const char *folder)
{
    /* clang's <stdatomic.h> defers to the next of that name, but cannot read gcc's. This sends it back. */
    static const char detour[] =
        "#undef __CLANG_STDATOMIC_H\n#undef __STDC_HOSTED__\n#include <stdatomic.h>\n"
        "#define __STDC_HOSTED__ 1\n";
    lw_arena *arena = p->l->arena;
    const char *atomics = lw_format(arena, "%s/stdatomic.h", folder);
    if (strstr(folder, "/gcc/") && g_file_test(atomics, G_FILE_TEST_EXISTS))
        LW_PUSH(arena, p->edited, (struct CXUnsavedFile){atomics, detour, strlen(detour)});
    LW_PUSH(arena, p->extra_flags, lw_format(arena, "-idirafter%s", folder));
}

static bool add_compiler_headers(parser *p)
{
    if (!lw_misses_header(p->l))
        return false;
    /* A wrapper such as mpicc adds folders of its own. */
    const char *list = strstr(ask_compiler(p->l, "-v"), "#include <...>");
    g_auto(GStrv) lines = g_strsplit(list ? list : "", "\n", -1);
    for (size_t i = 1; list && lines[i] && *lines[i] == ' '; i++)
        add_header_folder(p, lines[i] + 1);
    return list != NULL;
}

/* ---- The compiler's identity ---- */

static bool put_stand_ins(char *text)
{
    bool changed = false;
    for (const char *at = lw_skip_blanks(text); *at; at = lw_skip_blanks(lw_skip_token(at)))
        for (size_t i = 0; *at == '_' && i < G_N_ELEMENTS(identity_macros); i++)
            if (lw_token_is(at, identity_macros[i])) {
                text[at - text + STAND_IN_AT] = STAND_IN_MARK;
                changed = true;
            }
    return changed;
}

/* `#ifdef __GNUC__` alone has the same answer in both compilers, and is not worth a second parse. */
static bool asks_identity(const char *text)
{
    for (const char *at = strstr(text, "__GNUC_"); at; at = strstr(at + 1, "__GNUC_")) {
        const char *before = at;
        while (before > text && strchr(" \t(", before[-1]))
            before--;
        if (before - text < 7 ||
            (strncmp(before - 3, "def", 3) != 0 && strncmp(before - 7, "defined", 7) != 0))
            return true;
    }
    return strstr(text, "__clang_") || strstr(text, "__llvm__");
}

static void define_stand_ins(parser *p)
{
    p->compiler_macros = ask_compiler(p->l, "-dM");
    for (size_t i = 0; i < G_N_ELEMENTS(identity_macros); i++) {
        const char *definition = lw_format(p->l->arena, "#define %s ", identity_macros[i]);
        const char *value = strstr(p->compiler_macros, definition);
        if (!value)
            continue;
        value += strlen(definition);
        char *flag =
            lw_format(p->l->arena, "-D%s=%.*s", identity_macros[i], (int)strcspn(value, "\n"), value);
        flag[strlen("-D") + STAND_IN_AT] = STAND_IN_MARK;
        LW_PUSH(p->l->arena, p->extra_flags, flag);
    }
}

static void hide_identity_in(parser *p, const char *name, const char *text, size_t size)
{
    lw_arena *arena = p->l->arena;
    const char *real_path = lw_real_path(arena, name, p->l->job->directory);
    if (!text || g_hash_table_contains(p->originals, real_path) || !asks_identity(text))
        return;
    if (!p->compiler_macros)
        define_stand_ins(p);
    char *edited = memcpy(lw_alloc(arena, size + 1), text, size);
    if (!strstr(p->compiler_macros, "#define ") || !put_stand_ins(edited))
        return;
    g_hash_table_insert(p->originals, (char *)real_path, memcpy(lw_alloc(arena, size + 1), text, size));
    LW_PUSH(arena, p->edited, (struct CXUnsavedFile){name, edited, size});
}

static void visit_inclusion(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack, G_GNUC_UNUSED unsigned depth,
                            CXClientData data)
{
    parser *p = data;
    if (clang_Location_isInSystemHeader(clang_getLocationForOffset(p->l->tu, file, 0)))
        return;
    size_t size = 0;
    const char *text = clang_getFileContents(p->l->tu, file, &size);
    hide_identity_in(p, lw_take_string(p->l, clang_getFileName(file)), text, size);
}

/* Returns whether more files were edited. The branches that they then take may include others. */
static bool hide_identity(parser *p)
{
    size_t before = p->edited.count;
    clang_getInclusions(p->l->tu, visit_inclusion, p);
    return p->edited.count > before;
}

/* The unit's own file is known without a first parse. */
static void hide_identity_at_once(parser *p)
{
    const lw_file *draft = lw_draft_at(&p->l->job->drafts, p->l->job->real_path);
    g_autofree char *text = NULL;
    gsize size = 0;
    if (draft)
        hide_identity_in(p, name_for_clang(p->l->job), draft->text, draft->size);
    else if (g_file_get_contents(p->l->job->real_path, &text, &size, NULL))
        hide_identity_in(p, name_for_clang(p->l->job), text, size);
}

static void parse_again(parser *p)
{
    clang_disposeTranslationUnit(p->l->tu);
    p->l->tu = run_clang(p);
}

static void parse(parser *p)
{
    lw_lowering *l = p->l;
    LW_EACH(draft, l->job->drafts)
        LW_PUSH(l->arena, p->edited,
                (struct CXUnsavedFile){(*draft)->real_path, (*draft)->text, (*draft)->size});
    hide_identity_at_once(p);
    l->tu = run_clang(p);
    if (!l->tu) {
        p->for_target = false;
        l->tu = run_clang(p);
    }
    bool has_compiler_headers = false;
    while (l->tu) {
        bool found_headers = !has_compiler_headers && add_compiler_headers(p);
        has_compiler_headers |= found_headers;
        if (!hide_identity(p) && !found_headers)
            return;
        parse_again(p);
    }
}

/* ---- The unit ---- */

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    lw_lowering *l = data;
    lw_source *source = lw_source_of(l, file);
    CXFile includer = NULL;
    unsigned offset = 0;
    if (depth)
        clang_getExpansionLocation(stack[depth - 1], &includer, NULL, NULL, &offset);
    if (source && includer && !source->first_included_at)
        source->first_included_at = offset;
    if (source && includer)
        source->last_included_at = offset;
}

static enum CXChildVisitResult note_macro(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData l)
{
    if (cursor.kind == CXCursor_MacroExpansion)
        lw_note_macro_use(l, cursor);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult lower_top_level(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData l)
{
    CXFile file = NULL;
    if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl)
        clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    if (file && !lw_source_of(l, file)->entry.file.is_system)
        lw_lower_declaration(l, cursor, NULL);
    return CXChildVisit_Continue;
}

lw_image *lw_parse(lw_arena *arena, const lw_job *job)
{
    lw_lowering l = {.arena = arena,
                     .job = job,
                     .image = LW_NEW(arena, lw_image),
                     .sources = lw_pointer_map(arena),
                     .types = lw_pointer_map(arena),
                     .pointers = lw_pointer_map(arena),
                     .records = lw_pointer_map(arena),
                     .locals = lw_pointer_map(arena),
                     .typedefs = lw_pointer_map(arena),
                     .globals = lw_string_map(arena),
                     .exposed = lw_string_map(arena),
                     .functions = lw_string_map(arena)};
    parser p = {.l = &l, .originals = lw_string_map(arena), .for_target = true};
    if (chdir(job->directory) == 0)
        parse(&p);
    if (!l.tu)
        return NULL;
    l.has_single_constants = lw_is_switched_on(job->flags, "single-precision-constant");
    l.int_type = lw_copy_type(&l, &lw_type_int);
    if (!lw_source_of(&l, clang_getFile(l.tu, job->real_path)))
        return NULL;
    clang_getInclusions(l.tu, note_inclusion, &l);
    CXCursor unit = clang_getTranslationUnitCursor(l.tu);
    clang_visitChildren(unit, note_macro, &l);
    clang_visitChildren(unit, lower_top_level, &l);
    lw_mark_exposed(&l);
    lw_collect_errors(&l);
    LW_EACH(each, l.image->records)
        lw_layout_of(&l, &(*each)->record);
    LW_EACH(each, l.image->files) {
        const char *original = g_hash_table_lookup(p.originals, (*each)->file.real_path);
        (*each)->file.text = original ? original : (*each)->file.text;
    }
    return l.image;
}
