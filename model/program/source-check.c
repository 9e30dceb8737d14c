/* A checksum in the debug data settles the question, but GCC records none. File times prove
 * nothing, since a checkout or a copy renews them. So the rest goes by landmarks: each row of the
 * line table names a line and a column where a token began, and an edit that moves lines soon puts
 * one in a blank, in the middle of a word or past the end. */
#include "program/source-check.h"

#include "program/die.h"
#include "program/line-table.h"
#include "program/private.h"

#define MAX_MOVE 20 /* lines; a longer one puts some landmark in a blank */

typedef struct {
    guint line, column;
} Landmark;

static GArray *find_list(GHashTable *by_path, const FwpLineTable *table, guint file)
{
    const guint8 *md5;
    g_autofree char *path = fwp_line_table_path(table, file, &md5);

    return path ? g_hash_table_lookup(by_path, path) : NULL;
}

/* Other compilers count columns in ways of their own. */
static gboolean has_exact_columns(Dwarf_Die *unit)
{
    const char *producer = fwp_die_string(unit, DW_AT_producer);

    return producer && !strstr(producer, "rustc") &&
           (g_str_has_prefix(producer, "GNU ") || strstr(producer, "clang"));
}

static void collect_unit(GHashTable *by_path, const FwpLineSections *sections, Dwarf_Die *unit)
{
    g_autoptr(FwpLineTable) table = fwp_line_table_open(sections, unit);
    gboolean has_columns = has_exact_columns(unit);
    guint file = FWP_NO_INDEX;
    GArray *list = NULL;

    for (const FwpLineRow *row; table && (row = fwp_line_table_next_row(table));) {
        if (row->file != file) {
            file = row->file;
            list = find_list(by_path, table, file);
        }
        if (list && row->line > 0 && !row->is_end)
            g_array_append_val(list, ((Landmark){row->line, has_columns ? row->column : 0}));
    }
}

static void collect_image(GHashTable *by_path, const FwpImage *image)
{
    g_autoptr(FwpElfFile) file = fwp_elf_file_open(image->bytes, NULL);
    Dwarf_CU *cu = NULL;
    Dwarf_Die unit;

    if (!file)
        return;
    FwpLineSections sections = fwp_line_sections(file);
    while (dwarf_get_units(file->dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0) {
        if (unit.addr && dwarf_tag(&unit) != DW_TAG_type_unit)
            collect_unit(by_path, &sections, &unit);
    }
}

static gpointer collect_landmarks(const FwpProgram *program)
{
    GHashTable *by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

    for (guint i = 0; i < program->files->len; i++)
        g_hash_table_insert(by_path, program->files->pdata[i],
                            g_array_new(FALSE, FALSE, sizeof(Landmark)));
    for (guint i = 0; i < program->images->len; i++)
        collect_image(by_path, program->images->pdata[i]);
    return by_path;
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

gboolean fwp_source_resembles(const FwpProgram *program, guint file, const char *text)
{
    guint n_named = 0, n_found = 0;

    for (guint i = 0; i < program->functions->len; i++) {
        const FwpFunction *function = &g_array_index(program->functions, FwpFunction, i);
        g_autofree char *word = function->file == file ? find_identifier(function->name) : NULL;

        if (word && *word) {
            n_named++;
            n_found += has_word(text, word);
        }
    }
    return n_found > 0 && n_found * 2 >= n_named;
}

/* Where each line starts, and then where the last one ends. */
static GPtrArray *find_lines(const char *text)
{
    GPtrArray *starts = g_ptr_array_new();
    gsize size = strlen(text);

    for (gsize i = 0; i < size; i++) {
        if (i == 0 || text[i - 1] == '\n')
            g_ptr_array_add(starts, (gpointer)(text + i));
    }
    g_ptr_array_add(starts, (gpointer)(text + size));
    return starts;
}

typedef enum {
    FIT_EXACT,
    FIT_LOOSE, /* on code, but not where a token starts */
    FIT_NONE,
} Fit;

static Fit fit_landmark(const GPtrArray *starts, guint number, guint column)
{
    if (number == 0 || number >= starts->len)
        return FIT_NONE;
    const char *line = starts->pdata[number - 1], *end = starts->pdata[number], *code = line;

    while (code < end && g_ascii_isspace(*code))
        code++;
    if (code == end || (end - code > 1 && code[0] == '/' && code[1] == '/'))
        return FIT_NONE;
    if (column == 0)
        return FIT_EXACT;
    if (column > end - line)
        return FIT_LOOSE;
    const char *at = line + column - 1;
    if (at < code && column == 1)
        return FIT_NONE;
    return g_ascii_isspace(*at) ||
                   (at > line && is_word_character(at[-1]) && is_word_character(*at))
               ? FIT_LOOSE
               : FIT_EXACT;
}

static gboolean fits_when_moved(const GArray *landmarks, const GPtrArray *starts, guint first_line,
                                int distance)
{
    for (guint i = 0; i < landmarks->len; i++) {
        Landmark landmark = g_array_index(landmarks, Landmark, i);

        if (landmark.line < first_line)
            continue;
        if (fit_landmark(starts, landmark.line + distance, landmark.column) != FIT_EXACT)
            return FALSE;
    }
    return TRUE;
}

/* A loose fit alone proves nothing: -save-temps, an edit within a line and an encoding other than
 * UTF-8 all change columns. It counts if everything from there on fits better on other lines. */
static gboolean matches_landmarks(const GArray *landmarks, const GPtrArray *starts)
{
    guint first_loose = G_MAXUINT, last_loose = 0;

    for (guint i = 0; i < landmarks->len; i++) {
        Landmark landmark = g_array_index(landmarks, Landmark, i);
        Fit fit = fit_landmark(starts, landmark.line, landmark.column);

        if (fit == FIT_NONE)
            return FALSE;
        if (fit == FIT_LOOSE) {
            first_loose = MIN(first_loose, landmark.line);
            last_loose = MAX(last_loose, landmark.line);
        }
    }
    for (int distance = -MAX_MOVE; first_loose < last_loose && distance <= MAX_MOVE; distance++) {
        if (fits_when_moved(landmarks, starts, first_loose, distance))
            return FALSE;
    }
    return TRUE;
}

static char *copy_line(const GPtrArray *starts, guint number)
{
    if (number == 0 || number >= starts->len)
        return g_strdup("");
    const char *line = starts->pdata[number - 1];
    return g_strstrip(g_strndup(line, (const char *)starts->pdata[number] - line));
}

static gboolean defines(const char *line, const char *word)
{
    gsize length = strcspn(line, "(=#/");
    g_autofree char *head = g_strndup(line, length);

    return line[length] == '(' && line[0] != '*' && has_word(head, word) && !strchr(line, ';');
}

/* A macro can name a function, so a name that is not on its line must be found on another. Some
 * compilers give the line of the opening brace, below the name. */
static gboolean has_moved(const FwpFunction *function, const GPtrArray *starts)
{
    g_autofree char *word = find_identifier(function->name);
    g_autofree char *own = copy_line(starts, function->line);

    if (!*word || has_word(own, word) || own[0] == '{')
        return FALSE;
    for (int distance = -MAX_MOVE; distance <= MAX_MOVE; distance++) {
        g_autofree char *line = copy_line(starts, function->line + distance);

        if (defines(line, word))
            return TRUE;
    }
    return FALSE;
}

/* Where there are no columns, the names of functions are the landmarks. */
static gboolean matches_names(const FwpProgram *program, guint file, const GPtrArray *starts)
{
    for (guint i = 0; i < program->functions->len; i++) {
        const FwpFunction *function = &g_array_index(program->functions, FwpFunction, i);

        if (function->file == file && has_moved(function, starts))
            return FALSE;
    }
    return TRUE;
}

gboolean fwp_source_matches(const FwpProgram *program, guint file, GBytes *bytes, const char *text)
{
    const FwpFileFacts *facts = &g_array_index(program->file_facts, FwpFileFacts, file);

    if (facts->has_md5)
        return matches_md5(bytes, facts->md5);
    GHashTable *by_path = fwp_program_lazy(program, FWP_LAZY_LANDMARKS, collect_landmarks,
                                           (GDestroyNotify)g_hash_table_unref);
    const GArray *landmarks = g_hash_table_lookup(by_path, program->files->pdata[file]);
    g_autoptr(GPtrArray) starts = find_lines(text);
    gboolean has_columns = landmarks->len && g_array_index(landmarks, Landmark, 0).column;
    return matches_landmarks(landmarks, starts) &&
           (has_columns || matches_names(program, file, starts));
}
