/* What rows refer to. Keys are small dense numbers, one series per kind; 0 means none.
 * The enums are stored in recordings: only add to their ends. */
#pragma once

#include <glib.h>

typedef guint32 FwpKey;

typedef enum {
    FWP_THREAD_TASK,
    FWP_THREAD_INTERRUPT,
    FWP_THREAD_IDLE,
} FwpThreadKind;

#define FWP_NO_NUMBER (-1)

typedef struct {
    FwpThreadKind kind;
    FwpKey name;   /* a string */
    gint64 number; /* an interrupt's exception number, or FWP_NO_NUMBER */
} FwpThread;

/* One call path. A thread's root frame has no parent and stands for no function. */
typedef struct {
    FwpKey parent;
    FwpKey thread;
    FwpKey name;       /* a string, for a slice that has a name and no address */
    guint64 address;   /* where the function was entered */
    guint64 call_site; /* an address inside the calling instruction; 0 when unknown or recursive */
} FwpFrame;

typedef enum {
    FWP_SITE_CODE,      /* each instruction in the range was reached `count` times */
    FWP_SITE_NOT_TAKEN, /* the same, and the last one failed its condition */
    FWP_SITE_SKIPPED,   /* one instruction, counted by another site, failed its condition */
    FWP_SITE_SAMPLE,    /* the PC was seen at this address */
    FWP_SITE_ASLEEP,
    FWP_SITE_HALTED,
    FWP_SITE_UNKNOWN,
    FWP_SITE_FRAME,  /* somewhere in its frame: an event trace tells no more */
    FWP_SITE_BUCKET, /* the PC was seen somewhere in the range: a histogram tells no more */
} FwpSiteKind;

/* Where time went. A row's value is shared among the site's instructions in proportion to their
 * costs, so a cost that varies goes in a row of its own, on a site of one instruction, with a
 * count of 0. */
typedef struct {
    FwpSiteKind kind;
    FwpKey frame; /* a root frame when only the thread is known; 0 when not even that is */
    FwpKey steps; /* a string of byte pairs, each instruction's size and cost; 0 for equal costs */
    guint32 size; /* bytes of code */
    guint64 address;
} FwpSite;

static inline gboolean fwp_site_is_code(const FwpSite *site)
{
    return site->kind <= FWP_SITE_SAMPLE;
}
