/* The profile by address, for the formats that are histograms. */
#pragma once

#include "tables/profile.h"

typedef struct {
    guint64 address;
    gint64 amount;
} FwpHit;

typedef struct {
    GArray *hits;    /* of FwpHit, in address order, each address once */
    gint64 unplaced; /* sleep, named slices and buckets that span functions */
    const char *unit;
} FwpHits;

/* Fails if nothing in the profile has an address. */
FwpHits *fwp_hits_new(const FwpSnapshot *snapshot, const FwpFilter *filter, GError **error);
void fwp_hits_free(FwpHits *hits);

/* Appends the low @size bytes of @value, in the byte order of @program's machine. */
void fwp_append_target_word(GString *bytes, const FwpProgram *program, guint64 value, guint size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpHits, fwp_hits_free)
