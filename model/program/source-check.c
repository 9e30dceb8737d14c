/* A checksum in the debug data settles the question, but GCC records none. File times prove
 * nothing, since a checkout or a copy renews them. So the rest goes by landmarks: each function's
 * name should be on the line that declares it, and each line with code should hold some. */
#include "program/source-check.h"

#include "program/private.h"

typedef struct {
    guint line;
    const FwpFunction *function; /* declared there; NULL for a line with code */
} Landmark;

static void add_landmark(GPtrArray *by_file, guint file, Landmark landmark)
{
    if (file != FWP_NO_INDEX && landmark.line > 0)
        g_array_append_val((GArray *)by_file->pdata[file], landmark);
}

static gpointer collect_landmarks(const FwpProgram *program)
{
    GPtrArray *by_file = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (guint i = 0; i < program->files->len; i++)
        g_ptr_array_add(by_file, g_array_new(FALSE, FALSE, sizeof(Landmark)));
    for (guint i = 0; i < program->functions->len; i++) {
        const FwpFunction *function = &g_array_index(program->functions, FwpFunction, i);

        add_landmark(by_file, function->file, (Landmark){function->line, function});
    }
    for (guint i = 0; i < program->line_spans->len; i++) {
        const FwpLineSpan *span = &g_array_index(program->line_spans, FwpLineSpan, i);

        add_landmark(by_file, span->file, (Landmark){span->line});
    }
    return by_file;
}

static gboolean has_md5(const char *data, gsize size, const guint8 *md5)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[16];
    gsize length = sizeof digest;

    g_checksum_update(checksum, (const guchar *)data, (gssize)size);
    g_checksum_get_digest(checksum, digest, &length);
    return memcmp(digest, md5, sizeof digest) == 0;
}

/* Git changes line ends between systems, which moves no line. */
static gboolean matches_md5(GBytes *bytes, const guint8 *md5)
{
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GString) unix_ends = g_string_sized_new(size);
    g_autoptr(GString) windows_ends = g_string_sized_new(size);

    if (has_md5(data, size, md5))
        return TRUE;
    for (gsize i = 0; i < size; i++) {
        if (data[i] == '\r')
            continue;
        if (data[i] == '\n')
            g_string_append_c(windows_ends, '\r');
        g_string_append_c(windows_ends, data[i]);
        g_string_append_c(unix_ends, data[i]);
    }
    return has_md5(unix_ends->str, unix_ends->len, md5) ||
           has_md5(windows_ends->str, windows_ends->len, md5);
}

static gboolean is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* "push" from "void Queue<int>::push<char>(char)"; empty for an operator or a lambda. */
static char *find_identifier(const char *name)
{
    const char *start = name, *end = name;
    int depth = 0;

    if (strstr(name, "operator") || strchr(name, '{') || strstr(name, ")::"))
        return g_strdup("");
    for (const char *at = name; *at && !(depth == 0 && *at == '('); at++) {
        depth += (*at == '<' || *at == '[') - (*at == '>' || *at == ']');
        if (depth == 0 && is_word_character(*at)) {
            if (at != end)
                start = at;
            end = at + 1;
        }
    }
    return g_strndup(start, end - start);
}

static gboolean has_word(const char *line, const char *word)
{
    for (const char *at = strstr(line, word); at; at = strstr(at + 1, word)) {
        if ((at == line || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
            return TRUE;
    }
    return FALSE;
}

/* The lines of @text, with comments blanked out. */
static GStrv split_code(const char *text)
{
    g_autofree char *code = g_strdup(text);

    for (char *at = code; *at;) {
        gsize length = 1;

        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            const char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;

            for (length = end ? (gsize)(end + 2 - at) : strcspn(at, "\n"); length; length--, at++)
                *at = *at == '\n' ? '\n' : ' ';
        } else if (*at == '"') {
            while (at[length] && at[length] != '"' && at[length] != '\n')
                length += at[length] == '\\' && at[length + 1] ? 2 : 1;
            length += at[length] == '"';
        } else if (g_str_has_prefix(at, "'\"'")) {
            length = 3;
        }
        at += length;
    }
    GPtrArray *lines = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const char *at = code; at; at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL)
        g_ptr_array_add(lines, g_strstrip(g_strndup(at, strcspn(at, "\n"))));
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

/* A macro can name a function, so its absence counts only if it is defined on a line nearby. */
static gboolean has_moved(const Landmark *landmark, char **lines, guint n_lines)
{
    enum {
        NEARBY = 400
    };
    g_autofree char *word = find_identifier(landmark->function->name);
    guint index = landmark->line - 1;

    /* A declaration can begin a line or two before its name, and have it in a macro's place. */
    if (!*word || has_word(lines[index], word))
        return FALSE;
    for (guint i = index - MIN(index, NEARBY); i < MIN(n_lines, index + NEARBY); i++) {
        if (has_word(lines[i], word) && !g_str_has_suffix(lines[i], ";") && lines[i][0] != '#')
            return TRUE;
    }
    return FALSE;
}

static gboolean matches_landmarks(const GArray *landmarks, const char *text)
{
    g_auto(GStrv) lines = split_code(text);
    guint n_lines = g_strv_length(lines);

    for (guint i = 0; i < landmarks->len; i++) {
        const Landmark *landmark = &g_array_index(landmarks, Landmark, i);

        if (landmark->line > n_lines || !*lines[landmark->line - 1])
            return FALSE;
        if (landmark->function && has_moved(landmark, lines, n_lines))
            return FALSE;
    }
    return TRUE;
}

gboolean fwp_source_matches(const FwpProgram *program, guint file, GBytes *bytes, const char *text)
{
    const FwpFileFacts *facts = &g_array_index(program->file_facts, FwpFileFacts, file);

    if (facts->has_md5)
        return matches_md5(bytes, facts->md5);
    const GPtrArray *by_file = fwp_program_lazy(program, FWP_LAZY_LANDMARKS, collect_landmarks,
                                                (GDestroyNotify)g_ptr_array_unref);
    return matches_landmarks(by_file->pdata[file], text);
}
