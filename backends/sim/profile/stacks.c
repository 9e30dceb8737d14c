#include "sim/profile/stacks.h"

static guint32 stack_pointer(const FwpStacks *stacks)
{
    return stacks->cpu->registers[stacks->cpu->core->architecture->stack_pointer];
}

static guint32 reach(const FwpStackUse *use)
{
    return MAX(use->deepest, use->doubtful.value);
}

static void watch(FwpStacks *stacks, guint32 top)
{
    guint32 *registers = stacks->cpu->registers;

    registers[FWP_STACK_TOP] = top;
    registers[FWP_STACK_MARK] = top - MIN(top, reach(stacks->current));
}

static void confirm(FwpStacks *stacks)
{
    FwpStackUse *use = stacks->current;

    if (use->doubtful.value > use->deepest)
        fwp_sink_append(stacks->track, use->doubtful);
    use->deepest = reach(use);
    use->doubtful = (FwpRow){0};
}

/* The instruction at @address has used the stack down to @lowest. */
static void note(FwpStacks *stacks, guint32 address, guint32 lowest, gboolean is_sure)
{
    const FwpCpu *cpu = stacks->cpu;
    guint32 top = cpu->registers[FWP_STACK_TOP];

    if (lowest >= cpu->registers[FWP_STACK_MARK])
        return;
    stacks->current->doubtful =
        (FwpRow){cpu->time, 0, stacks->site_at(stacks->data, address), 1, top - lowest};
    if (is_sure)
        confirm(stacks);
    watch(stacks, top);
}

static gboolean holds(const FwpStackUse *use, guint32 top, guint32 address)
{
    return address <= top && top - address <= reach(use);
}

void fwp_stacks_return(FwpStacks *stacks, FwpStackUse *use)
{
    stacks->current = use;
    watch(stacks, use->top);
}

void fwp_stacks_resume(FwpStacks *stacks, FwpStackUse *use)
{
    if (!holds(use, use->top, stack_pointer(stacks)))
        use->top = stack_pointer(stacks);
    fwp_stacks_return(stacks, use);
}

/* A copy that lands a little lower makes room for an array. In a task it may yet turn out to be a
 * switch; in an interrupt, only a trap with no frame has a reason to change stacks. */
void fwp_stacks_move(FwpStacks *stacks, FwpStackMove move, gboolean is_task)
{
    const FwpCpu *cpu = stacks->cpu;
    FwpStackUse *use = stacks->current;
    guint32 top = cpu->registers[FWP_STACK_TOP], address = stack_pointer(stacks);

    if (holds(use, top, address))
        return;
    if (move == FWP_STACK_GROWN) {
        note(stacks, cpu->pc, address, use->doubtful.value == 0);
    } else if (move == FWP_STACK_COPIED && top - address < FWP_LARGEST_FRAME &&
               (is_task || use->has_frame)) {
        note(stacks, cpu->pc, address, !is_task);
    } else {
        if (!is_task && !use->has_frame && !use->borrowed)
            use->borrowed = use->deepest;
        watch(stacks, holds(use, use->top, address) ? use->top : address);
    }
}

void fwp_stacks_settle(FwpStacks *stacks, FwpStackUse *use)
{
    if (use == stacks->current) {
        confirm(stacks);
        use->top = stacks->cpu->registers[FWP_STACK_TOP];
    } else {
        stacks->current->doubtful = (FwpRow){0};
    }
    fwp_stacks_resume(stacks, use);
}

/* What lands on a task's stack while the handler runs on another is the task's to make room for. */
void fwp_stacks_interrupt(FwpStacks *stacks, const FwpStackUse *use, const FwpExceptionEntry *entry)
{
    gboolean is_sure = stacks->current->doubtful.value == 0;

    stacks->current->top = stacks->cpu->registers[FWP_STACK_TOP];
    if (!entry->interrupted)
        return;
    if (entry->frame_size && entry->frame != stack_pointer(stacks))
        note(stacks, entry->interrupted->pc, entry->frame, is_sure);
    else if (use->borrowed)
        note(stacks, entry->interrupted->pc, stack_pointer(stacks) - use->borrowed, is_sure);
}

void fwp_stacks_enter(FwpStacks *stacks, FwpStackUse *use, const FwpExceptionEntry *entry)
{
    guint32 address = stack_pointer(stacks);

    use->has_frame = entry->frame_size > 0;
    use->top = address + (entry->frame == address ? entry->frame_size : 0);
    fwp_stacks_return(stacks, use);
    note(stacks, entry->handler, address, TRUE);
}

void fwp_stacks_flush(FwpStacks *stacks)
{
    if (!stacks->cpu->registers[FWP_STACK_LOADED])
        confirm(stacks);
}
