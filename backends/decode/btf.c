/* BTF is lines of text. "#name value" sets a parameter, and "# " starts a comment. An event is
 *
 *     time,source,source instance,type,target,target instance,action[,note]
 *
 * Instances only number the activations, so they are not read. A spreadsheet may have put
 * semicolons or tabs for the commas, and quotes around the fields. */
#include "decode/btf.h"

#define MAX_LINE 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SEPARATORS ",;\t"

struct FwpBtf {
    const FwpBtfHandlers *handlers;
    gpointer data;
    gsize length; /* of the line so far, of which only the start may fit */
    char line[MAX_LINE + 1];
};

static inline gboolean is_padding(char character)
{
    return character == ' ' || character == '"';
}

/* Cuts off the field at *@rest, which becomes NULL after the last. */
static inline const char *take_field(char **rest, char separator)
{
    char *start = *rest;

    if (!start)
        return "";
    while (is_padding(*start))
        start++;

    char *end = start;

    while (*end && *end != separator)
        end++;
    *rest = *end ? end + 1 : NULL;
    while (end > start && is_padding(end[-1]))
        end--;
    *end = '\0';
    return start;
}

static gboolean parse_event(char *at, FwpBtfEvent *event)
{
    const char *first = at;

    for (event->timestamp = 0; g_ascii_isdigit(*at); at++)
        event->timestamp = event->timestamp * 10 + (*at - '0');
    if (at == first || at - first > 19)
        return FALSE;
    while (is_padding(*at))
        at++;

    char separator = *at++;

    if (!separator || !strchr(SEPARATORS, separator))
        return FALSE;
    event->source = take_field(&at, separator);
    take_field(&at, separator);
    event->type = take_field(&at, separator);
    event->target = take_field(&at, separator);
    take_field(&at, separator);
    event->action = take_field(&at, separator);
    event->note = take_field(&at, '\0');
    return *event->type && *event->target && *event->action;
}

static void read_parameter(const FwpBtf *decoder, char *line)
{
    char *value = g_strdelimit(line, SEPARATORS "\"", ' ');
    const char *name = g_ascii_isalpha(*line) ? take_field(&value, ' ') : NULL;

    if (name)
        decoder->handlers->parameter(decoder->data, name, take_field(&value, '\0'));
}

static gboolean read_line(const FwpBtf *decoder, char *line)
{
    FwpBtfEvent event;

    if (*line == *BYTE_ORDER_MARK && g_str_has_prefix(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    while (is_padding(*line) || *line == '\t')
        line++;
    if (*line == '#')
        read_parameter(decoder, line + 1);
    else if (parse_event(line, &event))
        decoder->handlers->event(decoder->data, &event);
    else
        return line[strspn(line, SEPARATORS " \"\x1a")] == '\0';
    return TRUE;
}

static void end_line(FwpBtf *decoder)
{
    gsize length = decoder->length;

    decoder->length = 0;
    decoder->line[MIN(length, MAX_LINE)] = '\0';
    if (length && (strlen(decoder->line) != length || !read_line(decoder, decoder->line)))
        decoder->handlers->damage(decoder->data, (gint64)length);
}

FwpBtf *fwp_btf_new(const FwpBtfHandlers *handlers, gpointer data)
{
    FwpBtf *decoder = g_new0(FwpBtf, 1);

    decoder->handlers = handlers;
    decoder->data = data;
    return decoder;
}

static const guint8 *find_byte(const guint8 *at, const guint8 *end, char byte)
{
    const guint8 *found = memchr(at, byte, end - at);

    return found ? found : end;
}

void fwp_btf_feed(FwpBtf *decoder, const guint8 *bytes, gsize size)
{
    const guint8 *end = bytes + size, *newline = NULL;

    while (bytes < end) {
        if (!newline || newline < bytes)
            newline = find_byte(bytes, end, '\n');

        const guint8 *stop = find_byte(bytes, newline, '\r');
        gsize length = stop - bytes;

        if (decoder->length < MAX_LINE)
            memcpy(decoder->line + decoder->length, bytes, MIN(length, MAX_LINE - decoder->length));
        decoder->length += length;
        if (stop == end)
            return;
        end_line(decoder);
        bytes = stop + 1;
    }
}

void fwp_btf_finish(FwpBtf *decoder)
{
    end_line(decoder);
}

void fwp_btf_free(FwpBtf *decoder)
{
    g_free(decoder);
}
