/* What a CPU tells whoever profiles it. Each function is called on the CPU's thread, with its time
 * up to date, and none may be NULL. */
#pragma once

#include "sim/engine/block.h"
#include "store/call-tally.h"

/* A call that an observer has seen before, and need not be told of again. An engine that finds one
 * in an exit's link counter may make the call, and add its return to the tally, by itself. The exit
 * may be a branch, and then its own function returns along with the one that it calls. */
typedef struct {
    guint64 stack_pointer; /* both at the call and at the return */
    guint64 target, return_address;
    gconstpointer code; /* the target block's */
    guint64 *counters;
    FwpCallTally *tally;
} FwpCallLink;

/* Code outside any exception, where it is interrupted or resumed. */
typedef struct {
    guint32 pc, stack_pointer;
} FwpContext;

typedef struct {
    guint number;
    guint32 handler;
    gboolean is_requested;         /* by the task itself, as with a system call */
    const FwpContext *interrupted; /* NULL if another exception ran just before */
    /* Where no vector table in the program can name it: its name, unless it has a handler that
     * serves no other. Bit 31 of its number then only tells interrupts from exceptions. */
    const char *name;
    guint32 own_handler;
    gint64 pending_since;      /* negative for one that never waits */
    guint32 frame, frame_size; /* where the core has itself saved registers, if it does */
} FwpExceptionEntry;

typedef enum {
    FWP_STACK_GROWN,    /* from its old value */
    FWP_STACK_COPIED,   /* from another register */
    FWP_STACK_REPLACED, /* with a pointer into another stack */
} FwpStackMove;

typedef struct {
    /* Where a block that starts at @address must end. */
    guint64 (*block_end)(gpointer data, guint32 address);
    /* Places the new block's counters, and chooses which of its direct exits to report. */
    void (*add_block)(gpointer data, FwpBlock *block);
    /* All blocks are about to be freed. */
    void (*drop_blocks)(gpointer data);

    /* These two point the CPU's counters at those to use for @next, and for every block that it
     * leads to by exits that are not reported. */
    void (*begin)(gpointer data, const FwpBlock *next);
    void (*branch)(gpointer data, const FwpBlock *block, const FwpExit *exit, const FwpBlock *next);
    /* In place of branch(), for a linked call that has not returned, before anything that follows
     * it is told. @time is that of the call. */
    void (*linked_call)(gpointer data, const FwpCallLink *link, gint64 time);
    /* @block was left by no exit, after its first @n_steps instructions. */
    void (*cut_short)(gpointer data, const FwpBlock *block, guint n_steps);

    /* Cycles that belong to the instruction at @address, though it does not run for them. */
    void (*overhead)(gpointer data, guint32 address, guint cycles);
    /* The instruction at the PC may have moved the stack pointer past the watched bounds. */
    void (*move_stack)(gpointer data, FwpStackMove move);
    /* The core is about to sleep for @cycles. */
    void (*sleep)(gpointer data, gint64 cycles);
    void (*enter_exception)(gpointer data, const FwpExceptionEntry *entry);
    /* @resumed is NULL if another exception runs next. */
    void (*leave_exception)(gpointer data, guint number, const FwpContext *resumed);
} FwpCpuObserver;
