/* What tasks are called, knowing nothing of the kernel: the function that each starts in. */
#pragma once

#include "store/sink.h"

typedef struct FwpTaskNames FwpTaskNames;

FwpTaskNames *fwp_task_names_new(FwpSink *sink, const FwpProgram *program);
void fwp_task_names_free(FwpTaskNames *names);

/* Each adds a thread. Tasks that share an entry become "worker#1", "worker#2" and so on. */
FwpKey fwp_task_names_add_first(FwpTaskNames *names);
FwpKey fwp_task_names_add(FwpTaskNames *names, guint32 entry);
