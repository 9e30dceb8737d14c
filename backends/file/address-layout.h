/* Works out from the head of a list of addresses what its columns hold and how they are written. */
#pragma once

#include "decode/fields.h"
#include "file/trace-file.h"

typedef enum {
    FWP_LIST_ADDRESS,
    FWP_LIST_TIME,
    FWP_LIST_COUNT,
    FWP_LIST_CORE,
    FWP_LIST_THREAD,
    FWP_LIST_N_ROLES,
} FwpListRole;

#define FWP_NO_COLUMN (-1)

typedef struct {
    char separator, mark;
    gint64 first_line; /* what is before it is titles and the header */
    int columns[FWP_LIST_N_ROLES];
    gboolean is_hexadecimal;
    guint least_length; /* of an address with no prefix; a shorter one is a scrap */
    int time_unit;      /* as fwp_time_unit() gives it; none means ticks */
} FwpAddressLayout;

gboolean fwp_address_layout_is_likely(const FwpTraceFile *file, const FwpOptions *options);

/* Where the file can be read in two ways, fails and names the option that settles it. */
gboolean fwp_address_layout_find(const FwpTraceFile *file, const FwpRun *run,
                                 FwpAddressLayout *layout, GError **error);
