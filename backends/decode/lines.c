#include "decode/lines.h"

#include <errno.h>

#define MAX_LINE ((gsize)1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ESCAPE '\033'

struct FwpLines {
    FwpLineHandler handler;
    gpointer data;
    gint64 number;
    gboolean is_after_return;
    GString *open, *plain;

    GIConv from_utf16; /* or NULL */
    GString *wide;     /* bytes of it that are still to convert */
};

FwpLines *fwp_lines_new(const guint8 *head, gsize head_size, FwpLineHandler handler, gpointer data)
{
    FwpLines *lines = g_new(FwpLines, 1);

    *lines = (FwpLines){handler, data, .open = g_string_new(NULL), .plain = g_string_new(NULL),
                        .wide = g_string_new(NULL)};
    if (head_size >= 2 && (!memcmp(head, "\xff\xfe", 2) || !memcmp(head, "\xfe\xff", 2)))
        lines->from_utf16 = g_iconv_open("UTF-8", "UTF-16");
    return lines;
}

void fwp_lines_free(FwpLines *lines)
{
    if (lines->from_utf16)
        g_iconv_close(lines->from_utf16);
    g_string_free(lines->open, TRUE);
    g_string_free(lines->plain, TRUE);
    g_string_free(lines->wide, TRUE);
    g_free(lines);
}

static const GString *remove_escapes(GString *plain, const char *at, const char *end)
{
    for (g_string_truncate(plain, 0); at < end; at++) {
        if (*at != ESCAPE)
            g_string_append_c(plain, *at);
        else
            while (at + 1 < end && !g_ascii_isalpha(*++at))
                continue;
    }
    return plain;
}

/* A tab may stand for an empty field. A line that drops gives NULs, and DOS ends with Ctrl-Z. */
static inline gboolean is_blank(char character)
{
    return (guchar)character <= ' ' && character != '\t';
}

static void pass_on(FwpLines *lines, const char *start, const char *end, gboolean may_have_escapes)
{
    lines->number++;
    if ((gsize)(end - start) > MAX_LINE) {
        lines->handler(lines->data, "?", 1, lines->number);
        return;
    }
    if (may_have_escapes) {
        start = remove_escapes(lines->plain, start, end)->str;
        end = start + lines->plain->len;
    }
    if (end - start >= 3 && memcmp(start, BYTE_ORDER_MARK, 3) == 0)
        start += 3;
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    if (start < end)
        lines->handler(lines->data, start, end - start, lines->number);
}

static void keep(FwpLines *lines, const char *start, const char *end)
{
    if (lines->open->len <= MAX_LINE)
        g_string_append_len(lines->open, start, end - start);
}

static const char *find(const char *at, const char *end, char wanted)
{
    const char *found = memchr(at, wanted, end - at);

    return found ? found : end;
}

static void cut(FwpLines *lines, const char *at, const char *end)
{
    const char *feed = find(at, end, '\n'), *carriage_return = find(at, end, '\r');
    gboolean has_escapes = find(at, end, ESCAPE) < end;

    for (const char *stop; (stop = MIN(feed, carriage_return)) < end;) {
        if (lines->open->len) {
            keep(lines, at, stop);
            fwp_lines_finish(lines);
        } else if (stop > at || stop != feed || !lines->is_after_return) {
            pass_on(lines, at, stop, has_escapes);
        }
        lines->is_after_return = stop != feed;
        at = stop + 1;
        if (stop == feed)
            feed = find(at, end, '\n');
        else
            carriage_return = find(at, end, '\r');
    }
    keep(lines, at, end);
}

static void convert(FwpLines *lines)
{
    char *in = lines->wide->str;
    gsize n_left = lines->wide->len;

    for (int fault = 0; n_left >= 2 && fault != EINVAL;) {
        char narrow[4096], *out = narrow;
        gsize room = sizeof narrow;

        fault = g_iconv(lines->from_utf16, &in, &n_left, &out, &room) == (gsize)-1 ? errno : 0;
        if (fault == EILSEQ) {
            in += 2;
            n_left -= 2;
        }
        cut(lines, narrow, out);
    }
    g_string_erase(lines->wide, 0, in - lines->wide->str);
}

void fwp_lines_feed(FwpLines *lines, const guint8 *bytes, gsize size)
{
    if (lines->from_utf16) {
        g_string_append_len(lines->wide, (const char *)bytes, (gssize)size);
        convert(lines);
    } else {
        cut(lines, (const char *)bytes, (const char *)bytes + size);
    }
}

void fwp_lines_finish(FwpLines *lines)
{
    pass_on(lines, lines->open->str, lines->open->str + lines->open->len, TRUE);
    g_string_truncate(lines->open, 0);
}
