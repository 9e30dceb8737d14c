#include "base/error.h"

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
