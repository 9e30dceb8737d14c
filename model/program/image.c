#include "base/error.h"
#include "base/quantity.h"
#include "program/program.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define MAX_IMAGE_GIB 2

FwpImage *fwp_image_new(FwpImageKind kind, const char *path, GBytes *bytes, guint64 offset)
{
    FwpImage *image = g_new(FwpImage, 1);

    *image = (FwpImage){kind, g_strdup(path), g_bytes_ref(bytes), offset};
    return image;
}

void fwp_image_free(FwpImage *image)
{
    if (!image)
        return;
    g_free(image->path);
    g_bytes_unref(image->bytes);
    g_free(image);
}

/* A file whose own name holds an "@" wins over an offset. */
static char *split_offset(const char *argument, guint64 *offset, GError **error)
{
    const char *at = strrchr(argument, '@');

    if (!at || g_file_test(argument, G_FILE_TEST_EXISTS))
        return g_strdup(argument);
    g_autofree char *path = g_strndup(argument, at - argument);
    if (fwp_parse_integer(at + 1, offset, NULL))
        return g_steal_pointer(&path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_strdup(argument);
    fwp_fail(error, FWP_ERROR_USAGE, _("%s: “%s” is not an offset; write one like @0x8000"), path,
             at + 1);
    return NULL;
}

static gboolean check_file(const char *path, GError **error)
{
    GStatBuf status;

    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0)
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s: %s; check the path"), path,
                        g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s: is a folder; name a file in it"), path);
    if (!S_ISREG(status.st_mode))
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s: is a pipe or a device; save it to a file first"), path);
    if (status.st_size > (goffset)MAX_IMAGE_GIB << 30)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s: is over %d GiB, too large for firmware; check the path"), path,
                        MAX_IMAGE_GIB);
    return TRUE;
}

FwpImage *fwp_image_read(FwpImageKind kind, const char *argument, GError **error)
{
    guint64 offset = 0;
    g_autofree char *path = split_offset(argument, &offset, error);
    g_autoptr(GError) failure = NULL;
    char *contents;
    gsize size;

    if (!path || !check_file(path, error))
        return NULL;
    if (!g_file_get_contents(path, &contents, &size, &failure)) {
        fwp_fail(error, FWP_ERROR_FAILED, "%s", failure->message);
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return fwp_image_new(kind, absolute, bytes, offset);
}
