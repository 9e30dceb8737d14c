/* Control and status registers. */
#include "sim/riscv/riscv.h"

#define RV32IMAFC 0x40001125
#define STATUS_DIRTY (1U << 31)
#define N_FLAGS 5
#define HIGH_HALF 0x80 /* in a counter's number */
#define COUNTER_INDEX 0x1f

enum {
    CYCLES,
    INSTRUCTIONS,
};

/* Beside those with a meaning here, these are what start-up code commonly sets. */
static const struct {
    guint16 first, last;
    gboolean is_slow;
} ranges[] = {
    {FWP_CSR_FFLAGS, FWP_CSR_FCSR},
    {FWP_CSR_MSTATUS, FWP_CSR_MSTATUS, TRUE},
    {FWP_CSR_MTVEC, FWP_CSR_MTVEC, TRUE},
    {FWP_CSR_MISA, FWP_CSR_MSTATUSH},
    {FWP_CSR_MCOUNTINHIBIT, 0x33f, TRUE}, /* and the events to count */
    {FWP_CSR_MEPC, FWP_CSR_MCAUSE, TRUE},
    {FWP_CSR_MSCRATCH, FWP_CSR_MIP},
    {0x3a0, 0x3ef}, /* memory protection */
    {0x7a0, 0x7af}, /* triggers */
    {0x7c0, 0x8ff}, /* vendors' own */
    {FWP_CSR_MCYCLE, 0xb9f, TRUE},
    {0xbc0, 0xcff}, /* vendors' own, and the counters' read-only twins */
    {FWP_CSR_MVENDORID, 0xf15},
    {0xfc0, 0xfff}, /* vendors' own */
};

static guint find_range(guint number)
{
    guint i = 0;

    while (i < G_N_ELEMENTS(ranges) && (number < ranges[i].first || number > ranges[i].last))
        i++;
    return i;
}

gboolean fwp_riscv_has_csr(guint number)
{
    return find_range(number) < G_N_ELEMENTS(ranges);
}

gboolean fwp_riscv_csr_is_slow(guint number)
{
    return fwp_riscv_has_csr(number) && ranges[find_range(number)].is_slow;
}

/* fflags has the engine's flags in the opposite order. */
static guint reverse_flags(guint flags)
{
    guint reversed = 0;

    for (guint i = 0; i < N_FLAGS; i++)
        reversed = reversed << 1 | (flags >> i & 1);
    return reversed;
}

/* Counting instructions slows the simulator, so it starts when firmware first takes an interest.
 * That is within the specification, which gives the counter no value at reset. */
static guint64 count_retired(FwpRiscv *hart)
{
    const guint32 *r = hart->cpu.registers;

    if (!hart->counts_instructions)
        hart->counts_instructions = hart->cpu.memory->code_is_stale = TRUE;
    return (guint64)r[FWP_RISCV_RETIRED_HIGH] << 32 | r[FWP_RISCV_RETIRED_LOW];
}

/* What a counter is ahead of its base. */
static guint64 progress(FwpRiscv *hart, guint counter)
{
    if (hart->csrs[FWP_CSR_MCOUNTINHIBIT] & 1U << (2 * counter))
        return 0;
    return counter == CYCLES ? (guint64)hart->cpu.time : count_retired(hart);
}

static guint64 read_counter(FwpRiscv *hart, guint counter)
{
    return hart->counter_bases[counter] + progress(hart, counter);
}

static void set_counter(FwpRiscv *hart, guint counter, guint64 value)
{
    hart->counter_bases[counter] = value - progress(hart, counter);
}

static void write_counter(FwpRiscv *hart, guint number, guint32 half)
{
    guint counter = (number & COUNTER_INDEX) / 2;
    guint shift = number & HIGH_HALF ? 32 : 0;
    guint64 kept = read_counter(hart, counter) & ~((guint64)G_MAXUINT32 << shift);

    set_counter(hart, counter, kept | (guint64)half << shift);
    /* The next instruction reads what was written, though it has been counted by then. */
    if (counter == INSTRUCTIONS && !(hart->csrs[FWP_CSR_MCOUNTINHIBIT] & 1U << (2 * counter)))
        hart->counter_bases[counter]--;
}

static void inhibit_counters(FwpRiscv *hart, guint32 value)
{
    guint32 *inhibited = &hart->csrs[FWP_CSR_MCOUNTINHIBIT];

    for (guint counter = CYCLES; counter <= INSTRUCTIONS; counter++) {
        guint32 change = (*inhibited ^ value) & 1U << (2 * counter);

        if (change) {
            guint64 count = read_counter(hart, counter);

            *inhibited ^= change;
            set_counter(hart, counter, count);
        }
    }
}

guint32 fwp_riscv_read_csr(FwpRiscv *hart, guint number)
{
    const FwpFloatState *floats = &hart->cpu.floats;
    guint shift = number & HIGH_HALF ? 32 : 0;

    switch (number) {
    case FWP_CSR_FFLAGS:
        return reverse_flags(floats->flags);
    case FWP_CSR_FRM:
        return floats->rounding;
    case FWP_CSR_FCSR:
        return floats->rounding << N_FLAGS | reverse_flags(floats->flags);
    case FWP_CSR_MISA:
        return RV32IMAFC;
    case FWP_CSR_MIP:
        return fwp_riscv_pending(hart);
    case FWP_CSR_MCYCLE:
    case FWP_CSR_MCYCLEH:
    case FWP_CSR_CYCLE:
    case FWP_CSR_CYCLEH:
        return read_counter(hart, CYCLES) >> shift;
    case FWP_CSR_MINSTRET:
    case FWP_CSR_MINSTRETH:
    case FWP_CSR_INSTRET:
    case FWP_CSR_INSTRETH:
        return read_counter(hart, INSTRUCTIONS) >> shift;
    case FWP_CSR_TIME:
    case FWP_CSR_TIMEH:
        return fwp_riscv_timer(hart) >> shift;
    default:
        return hart->csrs[number];
    }
}

/* There is only machine mode, so MPP always names it. */
static void write_status(FwpRiscv *hart, guint32 value)
{
    const guint32 writable = FWP_RISCV_STATUS_MIE | FWP_RISCV_STATUS_MPIE | FWP_RISCV_STATUS_FS;
    gboolean is_dirty = (value & FWP_RISCV_STATUS_FS) == FWP_RISCV_STATUS_FS;

    hart->csrs[FWP_CSR_MSTATUS] =
        (value & writable) | FWP_RISCV_STATUS_MPP | (is_dirty ? STATUS_DIRTY : 0);
    hart->cpu.registers[FWP_RISCV_FPU_IS_UNTOUCHED] = !is_dirty;
    if ((value & FWP_RISCV_STATUS_MIE) && (fwp_riscv_pending(hart) & hart->csrs[FWP_CSR_MIE]))
        hart->cpu.needs_attention = TRUE;
}

void fwp_riscv_write_csr(FwpRiscv *hart, guint number, guint32 value)
{
    FwpFloatState *floats = &hart->cpu.floats;

    switch (number) {
    case FWP_CSR_FFLAGS:
        floats->flags = reverse_flags(value);
        break;
    case FWP_CSR_FRM:
        floats->rounding = value & 7;
        break;
    case FWP_CSR_FCSR:
        floats->flags = reverse_flags(value);
        floats->rounding = value >> N_FLAGS & 7;
        break;
    case FWP_CSR_MSTATUS:
        write_status(hart, value);
        break;
    case FWP_CSR_MIE:
        hart->csrs[number] = value;
        fwp_riscv_review_interrupts(hart);
        break;
    case FWP_CSR_MTVEC:
        hart->csrs[number] = value & ~2U;
        hart->has_vector = TRUE;
        break;
    case FWP_CSR_MEPC:
        hart->csrs[number] = value & ~1U;
        break;
    case FWP_CSR_MIP: /* only devices change it */
        break;
    case FWP_CSR_MCOUNTINHIBIT:
        inhibit_counters(hart, value);
        break;
    case FWP_CSR_MCYCLE:
    case FWP_CSR_MCYCLEH:
    case FWP_CSR_MINSTRET:
    case FWP_CSR_MINSTRETH:
        write_counter(hart, number, value);
        break;
    default:
        hart->csrs[number] = value;
    }
}
