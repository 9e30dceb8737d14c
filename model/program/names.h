/* What a symbol's name says about it. */
#pragma once

#include <glib.h>

typedef enum {
    FWP_NAME_CLONE = 1 << 0, /* a copy that the compiler made: .isra, .constprop and so on */
    FWP_NAME_PART = 1 << 1,  /* a piece that it split off: .part, .cold */
} FwpNameFlags;

/* The name in the source: demangled, with no clone suffix. @flags may be NULL. The caller frees
 * the result. */
char *fwp_name_in_source(const char *symbol, FwpNameFlags *flags);

gboolean fwp_name_is_mangled(const char *symbol);
/* Whether linker scripts use such a name for the edge of a section, like _stext. */
gboolean fwp_name_is_marker(const char *symbol);

/* Whether @typed names @name, with or without its parameters. Spaces do not count. */
gboolean fwp_name_matches(const char *name, const char *typed);
