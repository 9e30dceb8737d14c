/* Warns when sampling keeps step with a periodic task. Code that runs is sampled at every
 * instruction in time; samples that keep step hit the same few, and never their neighbours. */
#pragma once

#include "backend.h"

typedef struct FwpLockCheck FwpLockCheck;

FwpLockCheck *fwp_lock_check_new(FwpRun *run);
void fwp_lock_check_free(FwpLockCheck *check);

/* Judges the first few thousand addresses. */
void fwp_lock_check_add(FwpLockCheck *check, guint32 address);

void fwp_warn_of_lock(FwpRun *run);
