/* A table as a view shows it: searched, sorted and, if it has a `depth` column, folded as a tree.
 * Once made it is immutable and counted by reference, so any thread may read it. */
#pragma once

#include "draw/palette.h"
#include "tables/table.h"

typedef struct {
    const char *search;
    guint sort_column; /* or FWP_NO_INDEX */
    gboolean is_descending;
    GHashTable *folded; /* a set of row keys, as guint64 *; may be NULL */
    FwpPalette palette;
} FwpArrangement;

typedef struct {
    gboolean is_known;  /* in any row */
    gboolean is_varied; /* two rows differ */
    guint n_characters; /* of its widest cell, judged by a sample */
    double largest;
} FwpColumnSummary;

typedef struct {
    FwpTable *table;
    GArray *order; /* of guint: the row at each position */
    FwpColumnSummary *columns;
    guint depth_column; /* FWP_NO_INDEX unless it is a tree */
    FwpPalette palette;
} FwpListing;

/* Whether it names its row, and so stands first and takes a tree's indent. */
gboolean fwp_column_is_name(const FwpColumn *column);

FwpListing *fwp_listing_new(FwpTable *table, const FwpArrangement *arrangement);
FwpListing *fwp_listing_ref(FwpListing *listing);
void fwp_listing_unref(FwpListing *listing);

/* FWP_NO_INDEX past the end. */
guint fwp_listing_row(const FwpListing *listing, guint position);
guint fwp_listing_depth(const FwpListing *listing, guint row);
gboolean fwp_listing_has_children(const FwpListing *listing, guint row);
/* The cell as the window shows it. The caller frees it. */
char *fwp_listing_text(const FwpListing *listing, guint row, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpListing, fwp_listing_unref)
