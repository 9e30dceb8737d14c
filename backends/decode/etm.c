/* Program trace (Arm IHI 0014 for ETMv3, IHI 0035 for PTM, IHI 0064 for ETMv4).
 *
 * A trace holds little more than whether each branch was taken and where each indirect one went;
 * OpenCSD walks the code to fill in the rest. The protocols differ in what a range and a cycle
 * count cover:
 *
 *   ETMv3  a range is one instruction, and says if it failed its condition; cycles come before it
 *   PTM    a range ends at a branch, and carries its own cycles
 *   ETMv4  a range ends at a branch; a count comes now and then, for all ranges since the last */
#include "decode/etm.h"

#define MAX_UNCOUNTED 8192 /* steps; an ETMv4 counts at least every 4,096 cycles */
#define LONGEST_BLOCK 1024 /* bytes that are joined */
#define FIRST_INTERRUPT 16
#define EXCEPTION_RETURN_VALUES 0xF0000000 /* and above, on a Cortex-M */

struct FwpEtmReader {
    const FwpTraceUnit *unit;
    gboolean in_cycles;
    FwpEtmHandler handler;
    gpointer data;

    gboolean has_begun;
    FwpEtmStep block; /* may still grow or be withdrawn; empty while its size is 0 */
    guint block_packet;
    FwpEtmStep gap; /* comes after the block, and lasts until the next step */
    guint gap_packet;
    gint64 early_cycles; /* of the next block */
    GArray *uncounted;   /* steps that wait for their cycle count, or NULL */
};

/* Shares @cycles among the blocks that wait, by their numbers of instructions. */
static void count_cycles(FwpEtmReader *reader, gint64 cycles)
{
    FwpEtmStep *steps = (FwpEtmStep *)reader->uncounted->data;
    gint64 n_left = 0;

    for (guint i = 0; i < reader->uncounted->len; i++)
        n_left += steps[i].n_instructions;
    for (guint i = 0; i < reader->uncounted->len; i++) {
        if (n_left && steps[i].kind == FWP_ETM_BLOCK) {
            steps[i].length = cycles * steps[i].n_instructions / n_left;
            cycles -= steps[i].length;
            n_left -= steps[i].n_instructions;
        }
        reader->handler(reader->data, &steps[i]);
    }
    g_array_set_size(reader->uncounted, 0);
    reader->early_cycles = cycles;
}

static inline void emit(FwpEtmReader *reader, const FwpEtmStep *step)
{
    if (!reader->uncounted)
        reader->handler(reader->data, step);
    else if (g_array_append_vals(reader->uncounted, step, 1)->len == MAX_UNCOUNTED)
        count_cycles(reader, 0);
}

static inline void end_block(FwpEtmReader *reader)
{
    if (reader->block.size)
        emit(reader, &reader->block);
    reader->block.size = 0;
}

static inline void end_block_and_gap(FwpEtmReader *reader)
{
    end_block(reader);
    if (G_LIKELY(!reader->gap.gap))
        return;
    if (reader->uncounted)
        count_cycles(reader, reader->early_cycles);
    reader->gap.length = reader->early_cycles;
    reader->handler(reader->data, &reader->gap);
    reader->gap.gap = FWP_ETM_NO_GAP;
    reader->early_cycles = 0;
}

/* One cause leads to others, as when the trace is turned on again after damage. */
static void open_gap(FwpEtmReader *reader, guint packet, FwpEtmGap cause, guint64 address)
{
    if (reader->gap.gap > FWP_ETM_PAUSED || (!reader->has_begun && cause != FWP_ETM_NO_CODE))
        return;
    reader->gap = (FwpEtmStep){FWP_ETM_GAP, address, .gap = cause};
    reader->gap_packet = packet;
}

static inline FwpEtmExit exit_of(const ocsd_generic_trace_elem *range)
{
    if (!range->last_instr_exec)
        return FWP_ETM_NOT_TAKEN;
    if (range->last_i_type != OCSD_INSTR_BR && range->last_i_type != OCSD_INSTR_BR_INDIRECT)
        return FWP_ETM_GOES_ON;
    if (range->last_i_subtype == OCSD_S_INSTR_BR_LINK)
        return FWP_ETM_CALLS;
    return range->last_i_type == OCSD_INSTR_BR ? FWP_ETM_BRANCHES : FWP_ETM_BRANCHES_INDIRECTLY;
}

/* Joining an ETMv3's instructions saves rows, but would lose the cycles of each. */
static inline gboolean extends_block(const FwpEtmReader *reader, guint64 address)
{
    const FwpEtmStep *block = &reader->block;

    return block->exit == FWP_ETM_GOES_ON && block->size && block->size < LONGEST_BLOCK &&
           block->address + block->size == address && !reader->gap.gap && !reader->in_cycles;
}

static inline void take_range(FwpEtmReader *reader, guint packet,
                              const ocsd_generic_trace_elem *range)
{
    FwpEtmStep *block = &reader->block;

    if (!extends_block(reader, range->st_addr)) {
        end_block_and_gap(reader);
        block->address = range->st_addr;
        block->n_instructions = 0;
        block->is_thumb = range->isa == ocsd_isa_thumb2 || range->isa == ocsd_isa_tee;
        reader->block_packet = packet;
        reader->has_begun = TRUE;
    }
    block->size = (guint32)(range->en_addr - block->address);
    block->n_instructions += range->num_instr_range;
    block->exit = exit_of(range);
    block->length = block->n_instructions;
    if (reader->in_cycles && !reader->uncounted) {
        block->length = reader->early_cycles + (range->has_cc ? range->cycle_count : 0);
        reader->early_cycles = 0;
    }
}

/* These give 0 for what is no exception of the program's, such as a debugger's halt. */
static guint renumber_etmv3(guint traced)
{
    static const guint8 numbers[] = {0,  17, 18, 19, 20, 21, 22, 23, 16, 6, 2, 11,
                                     12, 4,  14, 15, 0,  1,  0,  3,  0,  5, 0, 0};

    return traced < G_N_ELEMENTS(numbers) ? numbers[traced] : traced;
}

static guint renumber_etmv4(guint traced)
{
    if (traced >= 0x208)
        return traced - 0x200 + FIRST_INTERRUPT;
    return traced < FIRST_INTERRUPT + 8 ? traced : 0;
}

static void take_exception(FwpEtmReader *reader, guint packet,
                           const ocsd_generic_trace_elem *element)
{
    const guint halt = 1, reset = 1, lazy_stacking = 0x19;
    gboolean is_etmv4 = reader->unit->protocol == FWP_PROTOCOL_ETMV4;
    gboolean is_cortex_m = reader->unit->profile == 'M';
    FwpEtmStep step = {FWP_ETM_EXCEPTION, element->excep_ret_addr ? element->en_addr : 0,
                       .number = element->exception_number};

    if (element->excep_data_marker || (is_cortex_m && is_etmv4 && step.number == lazy_stacking))
        return;

    /* A tail-chained exception has no return address, yet OpenCSD walks the code towards it. */
    if (is_cortex_m && step.address >= EXCEPTION_RETURN_VALUES) {
        step.address = 0;
        if (reader->block_packet == packet)
            reader->block.size = 0;
        if (reader->gap_packet == packet)
            reader->gap.gap = FWP_ETM_NO_GAP;
    }
    if (is_cortex_m)
        step.number = is_etmv4 ? renumber_etmv4(step.number) : renumber_etmv3(step.number);
    if (step.number <= (is_cortex_m ? reset : halt)) {
        open_gap(reader, packet, FWP_ETM_PAUSED, 0);
        return;
    }
    end_block_and_gap(reader);
    emit(reader, &step);
}

static void take_cycles(FwpEtmReader *reader, const ocsd_generic_trace_elem *element)
{
    /* An ETMv4's timestamp repeats cycles that the next count has too. */
    if (!reader->has_begun ||
        (reader->uncounted && element->elem_type != OCSD_GEN_TRC_ELEM_CYCLE_COUNT))
        return;
    reader->early_cycles += element->cycle_count;
    if (reader->uncounted) {
        end_block(reader);
        if (!reader->gap.gap)
            count_cycles(reader, reader->early_cycles);
    }
}

G_GNUC_NO_INLINE static void take_other(FwpEtmReader *reader, guint packet,
                                        const ocsd_generic_trace_elem *element)
{
    if (element->has_cc && reader->in_cycles)
        take_cycles(reader, element);

    switch (element->elem_type) {
    case OCSD_GEN_TRC_ELEM_EXCEPTION:
        take_exception(reader, packet, element);
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
        end_block_and_gap(reader);
        emit(reader, &(FwpEtmStep){FWP_ETM_EXCEPTION_RETURN});
        break;
    case OCSD_GEN_TRC_ELEM_NO_SYNC:
        open_gap(reader, packet,
                 element->unsync_eot_info == UNSYNC_OVERFLOW ? FWP_ETM_OVERFLOW : FWP_ETM_LOST_SYNC,
                 0);
        break;
    case OCSD_GEN_TRC_ELEM_TRACE_ON:
        open_gap(reader, packet,
                 element->trace_on_reason == TRACE_ON_OVERFLOW ? FWP_ETM_OVERFLOW : FWP_ETM_PAUSED,
                 0);
        break;
    case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
        open_gap(reader, packet, FWP_ETM_PAUSED, 0);
        break;
    case OCSD_GEN_TRC_ELEM_ADDR_NACC:
        open_gap(reader, packet, FWP_ETM_NO_CODE, element->st_addr);
        break;
    case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
        open_gap(reader, packet, FWP_ETM_MISMATCH, 0);
        break;
    default:
        break;
    }
}

void fwp_etm_reader_take(FwpEtmReader *reader, guint packet, const ocsd_generic_trace_elem *element)
{
    if (G_LIKELY(element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE))
        take_range(reader, packet, element);
    else
        take_other(reader, packet, element);
}

void fwp_etm_reader_finish(FwpEtmReader *reader)
{
    if (reader->gap.gap == FWP_ETM_PAUSED)
        reader->gap.gap = FWP_ETM_NO_GAP;
    end_block_and_gap(reader);
    if (reader->uncounted)
        count_cycles(reader, reader->early_cycles);
}

FwpEtmReader *fwp_etm_reader_new(const FwpTraceUnit *unit, gboolean in_cycles,
                                 FwpEtmHandler handler, gpointer data)
{
    FwpEtmReader *reader = g_new(FwpEtmReader, 1);

    *reader = (FwpEtmReader){unit, in_cycles, handler, data};
    if (in_cycles && unit->protocol == FWP_PROTOCOL_ETMV4)
        reader->uncounted = g_array_new(FALSE, FALSE, sizeof(FwpEtmStep));
    return reader;
}

void fwp_etm_reader_free(FwpEtmReader *reader)
{
    g_clear_pointer(&reader->uncounted, g_array_unref);
    g_free(reader);
}
