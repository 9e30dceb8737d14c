/* Which task runs: the word to read on each core, and the named thread that its value stands for.
 * The simulator and the probes share it. Every call is made on the run's thread. */
#pragma once

#include "backend.h"
#include "program/reader.h"

typedef struct FwpTasks FwpTasks;

/* For the backends that use this to list. */
extern const FwpOption fwp_option_rtos, fwp_option_orti, fwp_option_task_variable;

/* Follows those options, or else recognises the kernel by its symbols; finding none is no error.
 * Reads nothing yet. @run outlives it. */
FwpTasks *fwp_tasks_new(FwpRun *run, FwpReader memory, GError **error);
void fwp_tasks_free(FwpTasks *tasks);

/* What holds @core's running task, or NULL when nothing is known to. */
const FwpVariable *fwp_tasks_variable(const FwpTasks *tasks, guint core);
/* The thread for a @value of that variable, as fwp_variable_decode() gives it. Before the kernel
 * starts it is "main". A value that has been seen since the last expiry reads no memory. */
FwpKey fwp_tasks_thread(FwpTasks *tasks, guint core, guint64 value);

/* The same, where the task is known to start in @entry, which names it if the kernel does not. It
 * gives 0 where the kernel says that no task runs. @entry lives as long as the program. */
FwpKey fwp_tasks_find(FwpTasks *tasks, guint core, guint64 value, const char *entry);
/* A task that no kernel knows. Namesakes become "worker#1", "worker#2" and so on. */
FwpKey fwp_tasks_add(FwpTasks *tasks, const char *name);
FwpKey fwp_tasks_main(FwpTasks *tasks);
/* Whether the user named the variable. It may then change with no change of stack. */
gboolean fwp_tasks_is_named_by_user(const FwpTasks *tasks);

/* The running category 2 interrupt, which only an ORTI file names. The thread is 0
 * when none runs. */
const FwpVariable *fwp_tasks_interrupt_variable(const FwpTasks *tasks, guint core);
FwpKey fwp_tasks_interrupt(FwpTasks *tasks, guint core, guint64 value);

/* Has each name read again when its value next appears, since a control block can be named late or
 * be reused. A probe calls it a few times a second, and after a reset. */
void fwp_tasks_expire(FwpTasks *tasks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpTasks, fwp_tasks_free)
