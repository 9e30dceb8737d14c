/* One backend option as a row of the form: a switch, a menu, or one entry for each value. */
#pragma once

#include "options.h"

#include <adwaita.h>

#define FWP_TYPE_OPTION_ROW (fwp_option_row_get_type())
G_DECLARE_FINAL_TYPE(FwpOptionRow, fwp_option_row, FWP, OPTION_ROW, AdwActionRow)

/* @values ends with NULL. A flag that is set has one value. */
GtkWidget *fwp_option_row_new(const FwpOption *option, const char *const *values);

const FwpOption *fwp_option_row_option(FwpOptionRow *row);
/* Adds what the user gave to @options. On failure it marks the entry and moves the focus there. */
gboolean fwp_option_row_read(FwpOptionRow *row, FwpOptions *options, GError **error);
