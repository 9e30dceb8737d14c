#include "probe/link.h"

#include "base/error.h"

#include <glib/gi18n.h>

G_DEFINE_QUARK(fwp_link_error, fwp_link_error)

FwpLinkBatch *fwp_link_batch_new(void)
{
    FwpLinkBatch *batch = g_new0(FwpLinkBatch, 1);

    batch->accesses = g_array_new(FALSE, FALSE, sizeof(FwpAccess));
    batch->words = g_array_new(FALSE, FALSE, sizeof(guint32));
    return batch;
}

void fwp_link_batch_free(FwpLinkBatch *batch)
{
    g_array_unref(batch->accesses);
    g_array_unref(batch->words);
    g_clear_error(&batch->error);
    g_free(batch);
}

static guint add(FwpLinkBatch *batch, FwpAccess access)
{
    g_array_append_val(batch->accesses, access);
    batch->n_words += access.count;
    return batch->n_words - access.count;
}

guint fwp_link_batch_read(FwpLinkBatch *batch, guint port, guint32 address, guint count)
{
    return add(batch, (FwpAccess){FWP_ACCESS_READ, port, address, 4, count});
}

guint fwp_link_batch_read_narrow(FwpLinkBatch *batch, guint port, guint32 address, guint size)
{
    return add(batch, (FwpAccess){FWP_ACCESS_READ, port, address, size, 1});
}

guint fwp_link_batch_sample(FwpLinkBatch *batch, guint port, guint32 address, guint count)
{
    return add(batch, (FwpAccess){FWP_ACCESS_SAMPLE, port, address, 4, count});
}

void fwp_link_batch_write(FwpLinkBatch *batch, guint port, guint32 address, guint32 value)
{
    add(batch, (FwpAccess){FWP_ACCESS_WRITE, port, address, 4, 0, value});
    batch->has_writes = TRUE;
}

void fwp_link_batch_finish(FwpLinkBatch *batch, GError *error)
{
    batch->error = error;
    batch->finished = g_get_monotonic_time();
    batch->is_done = TRUE;
}

void fwp_link_free(FwpLink *link)
{
    g_autofree char *name = link->name;

    link->class->free(link);
}

gboolean fwp_fail_as_locked(GError **error)
{
    return fwp_fail(error, FWP_ERROR_FAILED,
                    _("the chip answers but refuses to show its memory, so it seems locked; unlock "
                      "it with its vendor's tool, which usually erases it"));
}

void fwp_link_submit(FwpLink *link, FwpLinkBatch *batch)
{
    batch->started = g_get_monotonic_time();
    link->class->submit(link, batch);
}

void fwp_link_wait(FwpLink *link, FwpLinkBatch *batch)
{
    if (!batch->is_done)
        link->class->wait(link, batch);
}

gboolean fwp_link_run(FwpLink *link, FwpLinkBatch *batch, GError **error)
{
    fwp_link_submit(link, batch);
    fwp_link_wait(link, batch);
    if (batch->error)
        g_propagate_error(error, g_error_copy(batch->error));
    return !batch->error;
}

gboolean fwp_link_read_word(FwpLink *link, guint port, guint32 address, guint32 *value,
                            GError **error)
{
    return fwp_link_read(link, port, address, value, sizeof *value, error);
}

gboolean fwp_link_write_word(FwpLink *link, guint port, guint32 address, guint32 value,
                             GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();

    fwp_link_batch_write(batch, port, address, value);
    return fwp_link_run(link, batch, error);
}

gboolean fwp_link_read(FwpLink *link, guint port, guint32 address, void *bytes, gsize size,
                       GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
    guint skipped = address % 4;

    if (size == 0)
        return TRUE;
    fwp_link_batch_read(batch, port, address - skipped, (skipped + size + 3) / 4);
    if (!fwp_link_run(link, batch, error))
        return FALSE;
    memcpy(bytes, batch->words->data + skipped, size);
    return TRUE;
}
