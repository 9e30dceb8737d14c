/* The chip at the end of a link: the cores that the user chose, and every debug register that has
 * been changed, so that it can be put back. Used on the link's thread. */
#pragma once

#include "options.h"
#include "probe/link.h"
#include "program/program.h"
#include "program/reader.h"

typedef struct {
    FwpLink *link;
    guint number;    /* which is its port too */
    guint32 cpuid;   /* 0 unless it is a Cortex-M */
    gboolean has_pc; /* that can be read while it runs */
    guint pc_port;
    guint32 pc_address;
    gboolean hides_code; /* Secure code may not be sampled */

    /* What its DHCSR has said. */
    gboolean is_halted, is_asleep, is_in_reset, has_slept, has_been_awake;
} FwpTargetCore;

typedef struct {
    FwpLink *link;
    guint n_cores;
    FwpTargetCore *cores;
    GArray *changes;
} FwpTarget;

/* Takes @link. Reads --core and --pc-register, and turns on what sampling the PC needs. */
FwpTarget *fwp_target_new(FwpLink *link, const FwpOptions *options, const FwpProgram *program,
                          GError **error);
/* Restores first. */
void fwp_target_free(FwpTarget *target);

/* Sets the bits of @mask in a debug register to those of @value. */
gboolean fwp_target_change(FwpTarget *target, guint port, guint32 address, guint32 mask,
                           guint32 value, GError **error);
/* Makes every change again, as a reset or a power cut may have undone it. */
gboolean fwp_target_renew(FwpTarget *target, GError **error);
/* Puts back the bits that were changed, last first. FALSE if some could not be. */
gboolean fwp_target_restore(FwpTarget *target);

/* Memory as @core sees it. */
FwpReader fwp_target_core_reader(FwpTargetCore *core);
void fwp_target_core_note_status(FwpTargetCore *core, guint32 dhcsr);
/* "Cortex-M4", or NULL. */
const char *fwp_target_core_name(const FwpTargetCore *core);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpTarget, fwp_target_free)
