/* A link carries batches of memory reads and writes to a running target. It knows nothing of what
 * they mean. One thread uses a link and its batches. */
#pragma once

#include <gio/gio.h>

#define FWP_LINK_ERROR (fwp_link_error_quark())

/* A link stays usable after all but the last of these. */
typedef enum {
    FWP_LINK_ERROR_FAULT,  /* the target refused an access */
    FWP_LINK_ERROR_WAIT,   /* its bus stayed busy */
    FWP_LINK_ERROR_SILENT, /* it did not answer */
    FWP_LINK_ERROR_GONE,   /* the probe, or the program that drives it, is no more */
} FwpLinkError;

GQuark fwp_link_error_quark(void);

typedef enum {
    FWP_ACCESS_READ,   /* consecutive words, or one narrower item */
    FWP_ACCESS_SAMPLE, /* the same word again and again */
    FWP_ACCESS_WRITE,
} FwpAccessKind;

typedef struct {
    FwpAccessKind kind;
    guint port;
    guint32 address; /* a multiple of @size */
    guint size;      /* 1, 2 or 4 */
    guint count;     /* of items read */
    guint32 value;   /* to write */
} FwpAccess;

/* The accesses happen in order. A failure voids every reading, and may skip any write. */
typedef struct {
    GArray *accesses;
    guint n_words; /* that they read */
    gboolean has_writes;

    /* The link's answer. */
    gboolean is_done;
    GError *error;
    GArray *words;
    gint64 started, finished; /* on the monotonic clock */
} FwpLinkBatch;

FwpLinkBatch *fwp_link_batch_new(void);
void fwp_link_batch_free(FwpLinkBatch *batch);

/* These give the index of their first word. */
guint fwp_link_batch_read(FwpLinkBatch *batch, guint port, guint32 address, guint count);
guint fwp_link_batch_read_narrow(FwpLinkBatch *batch, guint port, guint32 address, guint size);
guint fwp_link_batch_sample(FwpLinkBatch *batch, guint port, guint32 address, guint count);
void fwp_link_batch_write(FwpLinkBatch *batch, guint port, guint32 address, guint32 value);

static inline const guint32 *fwp_link_batch_words(const FwpLinkBatch *batch, guint index)
{
    return &g_array_index(batch->words, guint32, index);
}

/* For links: marks @batch as done, and takes @error, which may be NULL. */
void fwp_link_batch_finish(FwpLinkBatch *batch, GError *error);

typedef struct FwpLink FwpLink;

typedef struct {
    /* May return before the batch is done. Batches finish in order. */
    void (*submit)(FwpLink *link, FwpLinkBatch *batch);
    /* Returns once @batch is done. NULL if submit() always finishes it. */
    void (*wait)(FwpLink *link, FwpLinkBatch *batch);

    /* Has the probe listen to the SWO pin as a UART, and corrects @baud to the rate that it chose.
     * The caller sets up the target. */
    gboolean (*start_swo)(FwpLink *link, guint port, guint32 clock, guint32 *baud, GError **error);
    /* Appends what has arrived. Sets @overran if the probe has dropped some. */
    gboolean (*read_swo)(FwpLink *link, GByteArray *bytes, gboolean *overran, GError **error);
    void (*stop_swo)(FwpLink *link);

    /* Run control, for a link with has_run_control. halt() reads the registers in @names, which
     * ends with NULL, and leaves alone a core that @was_halted. */
    gboolean (*halt)(FwpLink *link, guint port, const char *const *names, guint32 *values,
                     gboolean *was_halted, GError **error);
    gboolean (*resume)(FwpLink *link, guint port, GError **error);
    gboolean (*reset)(FwpLink *link, GError **error);

    void (*free)(FwpLink *link);
} FwpLinkClass;

/* A link's own struct begins with this. A port is a way into the target's memory: port N is that
 * of core N. */
struct FwpLink {
    const FwpLinkClass *class;
    char *name;
    guint n_cores;
    int register_port;        /* the one that --access-port asked for, or -1 */
    guint access_cost;        /* how many samples take as long as one scattered read */
    gboolean is_tight;        /* a batch's reads are microseconds apart, not milliseconds */
    gboolean has_run_control; /* something else tracks the cores' state, and must do the halting */
    const char *side_effect;  /* what opening did that cannot be put back, translated; or NULL */
};

void fwp_link_free(FwpLink *link);

/* For a chip whose debug port answers, but lets no access through. Returns FALSE. */
gboolean fwp_fail_as_locked(GError **error);

void fwp_link_submit(FwpLink *link, FwpLinkBatch *batch);
void fwp_link_wait(FwpLink *link, FwpLinkBatch *batch);

/* These wait for their answer, and so for every batch before it. */
gboolean fwp_link_run(FwpLink *link, FwpLinkBatch *batch, GError **error);
gboolean fwp_link_read_word(FwpLink *link, guint port, guint32 address, guint32 *value,
                            GError **error);
gboolean fwp_link_write_word(FwpLink *link, guint port, guint32 address, guint32 value,
                             GError **error);
/* Any bytes, read as the whole words that hold them. */
gboolean fwp_link_read(FwpLink *link, guint port, guint32 address, void *bytes, gsize size,
                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpLinkBatch, fwp_link_batch_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpLink, fwp_link_free)
