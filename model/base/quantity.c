#include "base/quantity.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    const char *suffix;
    double factor;
} Unit;

static gboolean parse_with_unit(const char *text, const Unit *units, double *quantity)
{
    char *rest = NULL;
    double number = g_ascii_strtod(text, &rest);
    g_autofree char *suffix = g_strstrip(g_strdup(rest));

    if (rest == text || !isfinite(number) || number < 0)
        return FALSE;
    for (const Unit *unit = units; unit->suffix; unit++) {
        if (g_ascii_strcasecmp(suffix, unit->suffix) == 0 || (number == 0 && !*suffix)) {
            *quantity = number * unit->factor;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean fwp_parse_time(const char *text, double *seconds, GError **error)
{
    static const Unit units[] = {{"h", 3600},  {"min", 60},  {"s", 1},     {"ms", 1e-3},
                                 {"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9}, {NULL}};

    return parse_with_unit(text, units, seconds) ||
           fwp_fail(error, FWP_ERROR_USAGE,
                    _("“%s” is not a time; write it like 1.5s, 200ms or 40us"), text);
}

gboolean fwp_parse_frequency(const char *text, double *hertz, GError **error)
{
    static const Unit units[] = {{"", 1},      {"Hz", 1},  {"k", 1e3},   {"kHz", 1e3}, {"M", 1e6},
                                 {"MHz", 1e6}, {"G", 1e9}, {"GHz", 1e9}, {NULL}};

    return (parse_with_unit(text, units, hertz) && *hertz >= 1 && *hertz <= 1e12) ||
           fwp_fail(error, FWP_ERROR_USAGE,
                    _("“%s” is not a frequency; write it like 48000000 or 48MHz"), text);
}

gboolean fwp_parse_integer(const char *text, guint64 *number, GError **error)
{
    gboolean hexadecimal = g_ascii_strncasecmp(text, "0x", 2) == 0;

    return g_ascii_string_to_unsigned(text + (hexadecimal ? 2 : 0), hexadecimal ? 16 : 10, 0,
                                      G_MAXUINT64, number, NULL) ||
           fwp_fail(error, FWP_ERROR_USAGE,
                    _("“%s” is not a whole number; write it like 4096 or 0x1000"), text);
}

char *fwp_format_time(double seconds)
{
    double size = fabs(seconds);

    if (size >= 1000)
        return g_strdup_printf(_("%.0f s"), seconds);
    if (size >= 1 || size == 0)
        return g_strdup_printf(_("%.4g s"), seconds);
    if (size >= 1e-3)
        return g_strdup_printf(_("%.4g ms"), seconds * 1e3);
    if (size >= 1e-6)
        return g_strdup_printf(_("%.4g µs"), seconds * 1e6);
    return g_strdup_printf(_("%.4g ns"), seconds * 1e9);
}
