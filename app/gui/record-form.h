/* The form that is made from a backend's options. It emits "submitted" with a new FwpDocument for
 * someone else to start, and stays open until that has begun, so as to show its error. */
#pragma once

#include "document.h"

#include <adwaita.h>

#define FWP_TYPE_RECORD_FORM (fwp_record_form_get_type())
G_DECLARE_FINAL_TYPE(FwpRecordForm, fwp_record_form, FWP, RECORD_FORM, AdwWindow)

/* Starts from the values of the last time, but with @firmware if that is not NULL. */
GtkWindow *fwp_record_form_new(const char *firmware);
/* For reading the trace file of @document again with other options. */
GtkWindow *fwp_record_form_new_for_import(FwpDocument *document);
