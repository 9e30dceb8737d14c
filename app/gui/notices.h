/* Errors and warnings, above the views, until the user dismisses them. */
#pragma once

#include <adwaita.h>

#define FWP_TYPE_NOTICES (fwp_notices_get_type())
G_DECLARE_FINAL_TYPE(FwpNotices, fwp_notices, FWP, NOTICES, AdwBin)

typedef struct {
    const char *topic;
    const char *text;
    gboolean is_error;
    const char *button, *action; /* a way out, as a label and a detailed action name; or NULL */
} FwpNotice;

/* Replaces the text of an earlier notice on the same topic, which stays dismissed if it was. */
void fwp_notices_show(FwpNotices *notices, const FwpNotice *notice);
/* Forgets the notice on @topic, or all of them for NULL. */
void fwp_notices_forget(FwpNotices *notices, const char *topic);
