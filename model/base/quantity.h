/* Times, frequencies and numbers as people type and read them. Parse errors are usage errors. */
#pragma once

#include <glib.h>

/* "1.5s", "200ms", "40us", "3ns", "2min", "1h"; only zero needs no unit. */
gboolean fwp_parse_time(const char *text, double *seconds, GError **error);

/* "48000000", "48e6", "48M", "48 MHz", "32.768kHz". */
gboolean fwp_parse_frequency(const char *text, double *hertz, GError **error);

/* Decimal, or hexadecimal after "0x". */
gboolean fwp_parse_integer(const char *text, guint64 *number, GError **error);

/* "1.25 ms", in the user's locale. The caller frees it. */
char *fwp_format_time(double seconds);
