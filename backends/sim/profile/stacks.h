/* Follows how deep each task's and interrupt's stack gets, and writes a row at each new depth. */
#pragma once

#include "sim/engine/cpu.h"
#include "store/sink.h"

/* A stack pointer that drops by more than this at once is in another stack, not below an array. */
#define FWP_LARGEST_FRAME 0x10000

/* One for each thread; starts as all zeros. */
typedef struct {
    guint32 top;
    guint32 deepest;    /* in bytes, of its rows */
    guint32 borrowed;   /* what an interrupt puts on a task's stack before it moves to its own */
    gboolean has_frame; /* the core itself saves registers when it enters this interrupt */
    FwpRow doubtful;    /* a deeper use, unless it turns out to lie in another task's stack */
} FwpStackUse;

typedef struct {
    FwpCpu *cpu;
    FwpSinkTrack *track;
    FwpKey (*site_at)(gpointer data, guint32 address);
    gpointer data;
    FwpStackUse *current;
} FwpStacks;

/* @use's thread runs from now on. A stack pointer outside its stack starts that afresh. */
void fwp_stacks_resume(FwpStacks *stacks, FwpStackUse *use);
/* The instruction at the PC has moved the stack pointer out of the part that has been used. */
void fwp_stacks_move(FwpStacks *stacks, FwpStackMove move, gboolean is_task);
/* The running task has loaded the stack pointer, and is now known to go on as @use's. */
void fwp_stacks_settle(FwpStacks *stacks, FwpStackUse *use);
/* These two go before and after the running frame changes to the handler's. */
void fwp_stacks_interrupt(FwpStacks *stacks, const FwpStackUse *use,
                          const FwpExceptionEntry *entry);
void fwp_stacks_enter(FwpStacks *stacks, FwpStackUse *use, const FwpExceptionEntry *entry);
/* To an interrupt that another had pre-empted. */
void fwp_stacks_return(FwpStacks *stacks, FwpStackUse *use);
void fwp_stacks_flush(FwpStacks *stacks);
