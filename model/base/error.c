#include "base/error.h"

#include <errno.h>

GQuark fwp_error_quark(void)
{
    return g_quark_from_static_string("fwp-error");
}

gboolean fwp_fail(GError **error, FwpError code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FWP_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean fwp_fail_on_file(GError **error, const char *path)
{
    const char *cause = g_strerror(errno);
    g_autofree char *name = g_filename_display_name(path);

    return fwp_fail(error, FWP_ERROR_FAILED, "%s: %s", name, cause);
}
