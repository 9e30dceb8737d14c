/* Loads and stores. The address is in RAX, and one look at the granule table tells whether it is
 * both aligned and plain memory: the address is rotated so that the bits that must be 0 end up on
 * top, where they lead into the table's empty part. */
#include "sim/x86/emitting.h"

static FwpX86Opcode transfer_opcode(const FwpOp *op)
{
    guint size = fwp_op_access_size(op);

    if (!fwp_op_sets_d(op))
        return size == 4 ? X86_STORE : size == 2 ? X86_STORE_16 : X86_STORE_8;
    if (fwp_op_is_signed_load(op))
        return size == 2 ? X86_LOAD_16_SIGNED : X86_LOAD_8_SIGNED;
    return size == 4 ? X86_LOAD : size == 2 ? X86_LOAD_16 : X86_LOAD_8;
}

/* Returns the register that holds it. */
static FwpX86Register find_address(FwpEmitter *emitter, const FwpOp *op, gboolean may_be_a)
{
    FwpOp sum = {.code = FWP_OP_ADD_I, .a = op->a, .b = op->b, .immediate = op->immediate};

    if (fwp_op_is_indexed(op))
        sum.code = FWP_OP_ADD_SHIFTED;
    else if (op->a == FWP_ZERO)
        sum.code = FWP_OP_CONSTANT;
    else if (op->immediate == 0 && may_be_a)
        return fwp_emitter_fetch(emitter, op->a, RAX);
    fwp_emitter_evaluate(emitter, &sum, RAX);
    return RAX;
}

static FwpX86Jump jump_unless_direct(FwpEmitter *emitter, const FwpOp *op, FwpX86Operand granule)
{
    granule.offset -= FWP_GRANULE_TABLE_SIZE;
    fwp_x86_test_byte(&emitter->code, granule,
                      fwp_op_sets_d(op) ? FWP_GRANULE_MEMORY : FWP_GRANULE_PLAIN_WRITE);
    return fwp_x86_jump(&emitter->code, IF_ZERO);
}

static FwpX86Jump check(FwpEmitter *emitter, const FwpOp *op, FwpX86Register address)
{
    guint size = fwp_op_access_size(op), n_low_bits = size / 2;

    if (op->a == FWP_ZERO && !fwp_op_is_indexed(op) && op->immediate % size == 0)
        return jump_unless_direct(emitter, op,
                                  fwp_x86_at(MEMORY, (gint32)(op->immediate >> FWP_GRANULE_SHIFT)));
    fwp_x86_load(&emitter->code, RCX, fwp_x86_in(address));
    fwp_x86_shift(&emitter->code, X86_ROTATE_RIGHT, RCX, n_low_bits);
    fwp_x86_shift(&emitter->code, X86_SHIFT_RIGHT, RCX, FWP_GRANULE_SHIFT - n_low_bits);
    return jump_unless_direct(emitter, op, fwp_x86_indexed(MEMORY, RCX, 0, 0));
}

static void transfer(FwpEmitter *emitter, const FwpOp *op, FwpX86Register address, gint32 offset)
{
    FwpX86Operand bytes = fwp_x86_indexed(MEMORY, address, 0, offset);
    FwpX86Operand place = fwp_emitter_place(emitter, op->d);
    FwpX86Register value = place.is_memory ? RCX : place.base;

    if (!fwp_op_sets_d(op))
        fwp_x86_load(&emitter->code, value, place);
    fwp_x86(&emitter->code, transfer_opcode(op), value, bytes);
    if (fwp_op_sets_d(op))
        fwp_emitter_put(emitter, op->d, value);
}

/* A double that was written in halves would stall the host when it is read whole. */
static gboolean load_pair(FwpEmitter *emitter, const FwpOp *op, FwpX86Register address,
                          gint32 offset)
{
    FwpX86Operand place = fwp_emitter_place(emitter, op->d);

    if (!fwp_op_sets_d(op) || op[1].d != op->d + 1 || op[1].d >= FWP_TEMP0 || !place.is_memory ||
        !fwp_emitter_place(emitter, op[1].d).is_memory)
        return FALSE;
    fwp_x86(&emitter->code, X86_LOAD | X86_64_BITS, RCX,
            fwp_x86_indexed(MEMORY, address, 0, offset));
    fwp_x86(&emitter->code, X86_STORE | X86_64_BITS, RCX, place);
    return TRUE;
}

guint fwp_emitter_emit_accesses(FwpEmitter *emitter, const FwpOp *op, const FwpOp *end)
{
    guint n = MIN(fwp_op_count_words(op, end), (1U << FWP_GRANULE_SHIFT) / 4);
    FwpX86Register address = find_address(emitter, op, n == 1);
    FwpDetour detour = {fwp_emitter_run_op_in_c, .op = op, .jumps = {check(emitter, op, address)}};

    /* The words lie in two granules at most. */
    if (n > 1) {
        fwp_x86(&emitter->code, X86_LOAD_ADDRESS | X86_64_BITS, RCX,
                fwp_x86_at(address, (gint32)(4 * (n - 1))));
        fwp_x86_shift_64(&emitter->code, X86_SHIFT_RIGHT, RCX, FWP_GRANULE_SHIFT);
        detour.jumps[1] = jump_unless_direct(emitter, op, fwp_x86_indexed(MEMORY, RCX, 0, 0));
        detour.emit = fwp_emitter_hand_over;
    }
    for (guint i = 0; i < n; i++) {
        if (i + 1 < n && load_pair(emitter, &op[i], address, (gint32)(4 * i)))
            i++;
        else
            transfer(emitter, &op[i], address, (gint32)(4 * i));
    }
    fwp_emitter_add_detour(emitter, detour);
    return n;
}
