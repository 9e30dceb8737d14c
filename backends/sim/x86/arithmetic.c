/* Ops that only work on registers, and the guest's flags. */
#include "sim/x86/emitting.h"

#define MAX_SCALE 3

gboolean fwp_op_is_plain(const FwpOp *op)
{
    switch (op->code) {
    case FWP_OP_CONSTANT:
    case FWP_OP_ADD:
    case FWP_OP_ADD_I:
    case FWP_OP_ADD_SHIFTED:
    case FWP_OP_SUBTRACT:
    case FWP_OP_SUBTRACT_I:
    case FWP_OP_ADD_CARRY:
    case FWP_OP_AND:
    case FWP_OP_AND_I:
    case FWP_OP_OR:
    case FWP_OP_OR_I:
    case FWP_OP_XOR:
    case FWP_OP_XOR_I:
    case FWP_OP_MULTIPLY_ADD:
    case FWP_OP_SHIFT_LEFT:
    case FWP_OP_SHIFT_RIGHT:
    case FWP_OP_SHIFT_SIGNED:
    case FWP_OP_ROTATE:
    case FWP_OP_EXTRACT:
    case FWP_OP_EXTRACT_SIGNED:
    case FWP_OP_IS_LESS:
    case FWP_OP_IS_LESS_I:
    case FWP_OP_IS_BELOW:
    case FWP_OP_IS_BELOW_I:
        return TRUE;
    default:
        return FALSE;
    }
}

static gboolean is_in(const FwpEmitter *emitter, guint index, FwpX86Register name)
{
    FwpX86Operand place = fwp_emitter_place(emitter, index);

    return !place.is_memory && place.base == name;
}

static void load(FwpEmitter *emitter, FwpX86Register to, guint index)
{
    if (index == FWP_ZERO)
        fwp_x86_constant(&emitter->code, fwp_x86_in(to), 0);
    else
        fwp_x86_load(&emitter->code, to, fwp_emitter_place(emitter, index));
}

static void combine(FwpEmitter *emitter, FwpX86Opcode opcode, const FwpOp *op, FwpX86Register to)
{
    gboolean swaps = opcode != X86_SUBTRACT && is_in(emitter, op->b, to);
    guint first = swaps ? op->b : op->a, second = swaps ? op->a : op->b;
    FwpX86Register work = first != second && is_in(emitter, second, to) ? RAX : to;

    load(emitter, work, first);
    fwp_x86(&emitter->code, opcode, work, fwp_emitter_place(emitter, second));
    fwp_x86_load(&emitter->code, to, fwp_x86_in(work));
}

static void combine_immediate(FwpEmitter *emitter, FwpX86Opcode opcode, const FwpOp *op,
                              FwpX86Register to)
{
    load(emitter, to, op->a);
    fwp_x86_immediate(&emitter->code, opcode, fwp_x86_in(to), (gint32)op->immediate);
}

/* Leaves the host's flags alone. */
static void add_constant(FwpEmitter *emitter, guint a, guint32 value, FwpX86Register to)
{
    if (value == 0)
        load(emitter, to, a);
    else
        fwp_x86(&emitter->code, X86_LOAD_ADDRESS, to,
                fwp_x86_at(fwp_emitter_fetch(emitter, a, to), (gint32)value));
}

static void shift(FwpEmitter *emitter, FwpX86Shift kind, guint a, guint amount, FwpX86Register to)
{
    load(emitter, to, a);
    fwp_x86_shift(&emitter->code, kind, to, amount);
}

static void add_to_rax(FwpEmitter *emitter, guint index, FwpX86Register to)
{
    if (is_in(emitter, index, to)) {
        fwp_x86(&emitter->code, X86_ADD, to, fwp_x86_in(RAX));
        return;
    }
    fwp_x86(&emitter->code, X86_ADD, RAX, fwp_emitter_place(emitter, index));
    fwp_x86_load(&emitter->code, to, fwp_x86_in(RAX));
}

static void add_shifted(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    FwpX86Operand base = fwp_emitter_place(emitter, op->a);

    if (!base.is_memory && op->immediate <= MAX_SCALE) {
        FwpX86Register index = fwp_emitter_fetch(emitter, op->b, RAX);

        fwp_x86(&emitter->code, X86_LOAD_ADDRESS, to,
                fwp_x86_indexed(base.base, index, op->immediate, 0));
        return;
    }
    shift(emitter, X86_SHIFT_LEFT, op->b, op->immediate, RAX);
    add_to_rax(emitter, op->a, to);
}

static void multiply_add(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    combine(emitter, X86_MULTIPLY, op, op->c == FWP_ZERO ? to : RAX);
    if (op->c != FWP_ZERO)
        add_to_rax(emitter, op->c, to);
}

static void add_with_carry(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    if (emitter->host_flags != FWP_HOST_FLAGS_OF_SUM) {
        load(emitter, RAX, FWP_FLAG_C);
        fwp_x86_shift(&emitter->code, X86_SHIFT_RIGHT, RAX, 1);
    }
    combine(emitter, X86_ADD_CARRY, op, to);
}

static void extract(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    if (op->b == 0 && (op->immediate == G_MAXUINT8 || op->immediate == G_MAXUINT16)) {
        fwp_x86(&emitter->code, op->immediate == G_MAXUINT8 ? X86_LOAD_8 : X86_LOAD_16, to,
                fwp_emitter_place(emitter, op->a));
        return;
    }
    shift(emitter, X86_SHIFT_RIGHT, op->a, op->b, to);
    fwp_x86_immediate(&emitter->code, X86_AND, fwp_x86_in(to), (gint32)op->immediate);
}

static void extract_signed(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    if (op->b == op->immediate && (op->b == 24 || op->b == 16)) {
        fwp_x86(&emitter->code, op->b == 24 ? X86_LOAD_8_SIGNED : X86_LOAD_16_SIGNED, to,
                fwp_emitter_place(emitter, op->a));
        return;
    }
    shift(emitter, X86_SHIFT_LEFT, op->a, op->b, to);
    fwp_x86_shift(&emitter->code, X86_SHIFT_SIGNED, to, op->immediate);
}

static void compare(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    FwpAssembler *code = &emitter->code;

    if (op->code == FWP_OP_IS_LESS_I || op->code == FWP_OP_IS_BELOW_I)
        fwp_x86_immediate(code, X86_COMPARE, fwp_emitter_place(emitter, op->a),
                          (gint32)op->immediate);
    else
        fwp_x86(code, X86_COMPARE, fwp_emitter_fetch(emitter, op->a, RAX),
                fwp_emitter_place(emitter, op->b));
    fwp_x86_constant(code, fwp_x86_in(to), 0);
    fwp_x86_set_byte_if(code, op->code < FWP_OP_IS_BELOW ? IF_LESS : IF_BELOW, fwp_x86_in(to));
}

void fwp_emitter_evaluate(FwpEmitter *emitter, const FwpOp *op, FwpX86Register to)
{
    static const guint32 host_names[] = {
        [FWP_OP_ADD] = X86_ADD,
        [FWP_OP_SUBTRACT] = X86_SUBTRACT,
        [FWP_OP_AND] = X86_AND,
        [FWP_OP_OR] = X86_OR,
        [FWP_OP_XOR] = X86_XOR,
        [FWP_OP_SHIFT_LEFT] = X86_SHIFT_LEFT,
        [FWP_OP_SHIFT_RIGHT] = X86_SHIFT_RIGHT,
        [FWP_OP_SHIFT_SIGNED] = X86_SHIFT_SIGNED,
        [FWP_OP_ROTATE] = X86_ROTATE_RIGHT,
    };

    switch (op->code) {
    case FWP_OP_CONSTANT:
        fwp_x86_constant(&emitter->code, fwp_x86_in(to), op->immediate);
        break;
    case FWP_OP_ADD_I:
    case FWP_OP_SUBTRACT_I:
        add_constant(emitter, op->a, op->code == FWP_OP_ADD_I ? op->immediate : -op->immediate, to);
        break;
    case FWP_OP_AND_I:
    case FWP_OP_OR_I:
    case FWP_OP_XOR_I:
        combine_immediate(emitter, host_names[op->code - 1], op, to);
        break;
    case FWP_OP_SHIFT_LEFT:
    case FWP_OP_SHIFT_RIGHT:
    case FWP_OP_SHIFT_SIGNED:
    case FWP_OP_ROTATE:
        shift(emitter, host_names[op->code], op->a, op->immediate, to);
        break;
    case FWP_OP_ADD_SHIFTED:
        add_shifted(emitter, op, to);
        break;
    case FWP_OP_ADD_CARRY:
        add_with_carry(emitter, op, to);
        break;
    case FWP_OP_MULTIPLY_ADD:
        multiply_add(emitter, op, to);
        break;
    case FWP_OP_EXTRACT:
        extract(emitter, op, to);
        break;
    case FWP_OP_EXTRACT_SIGNED:
        extract_signed(emitter, op, to);
        break;
    case FWP_OP_IS_LESS:
    case FWP_OP_IS_LESS_I:
    case FWP_OP_IS_BELOW:
    case FWP_OP_IS_BELOW_I:
        compare(emitter, op, to);
        break;
    default:
        combine(emitter, host_names[op->code], op, to);
    }
}

static void emit_plain(FwpEmitter *emitter, const FwpOp *op)
{
    FwpX86Register to = fwp_emitter_workplace(emitter, op->d);
    gboolean keeps_host_flags =
        op->code == FWP_OP_CONSTANT || op->code == FWP_OP_ADD_I || op->code == FWP_OP_SUBTRACT_I;

    if (op->code == FWP_OP_CONSTANT) {
        fwp_x86_constant(&emitter->code, fwp_emitter_place(emitter, op->d), op->immediate);
    } else {
        fwp_emitter_evaluate(emitter, op, to);
        fwp_emitter_put(emitter, op->d, to);
    }
    if (!keeps_host_flags || (op->d >= FWP_FLAG_N && op->d <= FWP_FLAG_V))
        emitter->host_flags = FWP_HOST_FLAGS_NONE;
}

static void keep_sign_and_zero(FwpEmitter *emitter, FwpX86Register value)
{
    fwp_emitter_put(emitter, FWP_FLAG_N, value);
    fwp_emitter_put(emitter, FWP_FLAG_Z, value);
}

static void emit_with_flags(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;
    FwpX86Register to = fwp_emitter_workplace(emitter, op->d);
    gboolean subtracts = op->code == FWP_OP_SUBTRACT_FLAGS || op->code == FWP_OP_SUBTRACT_I_FLAGS;
    FwpX86Opcode opcode = subtracts ? X86_SUBTRACT : X86_ADD;

    if (op->code == FWP_OP_ADD_CARRY_FLAGS)
        add_with_carry(emitter, op, to);
    else if (op->code == FWP_OP_ADD_FLAGS || op->code == FWP_OP_SUBTRACT_FLAGS)
        combine(emitter, opcode, op, to);
    else
        combine_immediate(emitter, opcode, op, to);
    fwp_emitter_put(emitter, op->d, to);
    keep_sign_and_zero(emitter, to);
    fwp_x86_constant(code, fwp_x86_in(RAX), 0);
    fwp_x86_set_byte_if(code, subtracts ? IF_NOT_BELOW : IF_BELOW, fwp_x86_in(RAX));
    fwp_emitter_put(emitter, FWP_FLAG_C, RAX);
    fwp_x86(code, X86_LOAD_IF + IF_OVERFLOW, RAX, CPU_FIELD(emitted.sign_bit));
    fwp_emitter_put(emitter, FWP_FLAG_V, RAX);
    emitter->host_flags = subtracts ? FWP_HOST_FLAGS_OF_DIFFERENCE : FWP_HOST_FLAGS_OF_SUM;
}

static void emit_test(FwpEmitter *emitter, const FwpOp *op)
{
    FwpX86Register value = fwp_emitter_fetch(emitter, op->a, RAX);

    keep_sign_and_zero(emitter, value);
    fwp_x86(&emitter->code, X86_TEST, value, fwp_x86_in(value));
    emitter->host_flags = FWP_HOST_FLAGS_OF_TEST;
}

static void emit_long_product(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;
    FwpX86Opcode widen = op->code == FWP_OP_MULTIPLY_LONG ? X86_LOAD : X86_LOAD_32_SIGNED;

    fwp_x86(code, widen, RAX, fwp_emitter_place(emitter, op->a));
    fwp_x86(code, widen, RCX, fwp_emitter_place(emitter, op->b));
    fwp_x86(code, X86_MULTIPLY | X86_64_BITS, RAX, fwp_x86_in(RCX));
    fwp_x86(code, X86_LOAD | X86_64_BITS, RCX, fwp_x86_in(RAX));
    fwp_x86_shift_64(code, X86_SHIFT_RIGHT, RCX, 32);
    fwp_emitter_put(emitter, op->c, RCX);
    fwp_emitter_put(emitter, op->d, RAX);
}

/* The host takes the amount modulo 32. */
static void emit_shift_by(FwpEmitter *emitter, const FwpOp *op, FwpX86Shift kind)
{
    FwpAssembler *code = &emitter->code;
    gboolean may_be_long = op->immediate > 31;

    load(emitter, RCX, op->b);
    if (op->immediate != 31)
        fwp_x86_immediate(code, X86_AND, fwp_x86_in(RCX), (gint32)op->immediate);
    if (may_be_long) {
        fwp_x86_constant(code, fwp_x86_in(RAX), kind == X86_SHIFT_SIGNED ? 31 : 0);
        fwp_x86_immediate(code, X86_COMPARE, fwp_x86_in(RCX), 32);
    }
    if (may_be_long && kind != X86_SHIFT_SIGNED) {
        fwp_x86(code, X86_LOAD_IF + IF_BELOW, RAX, fwp_emitter_place(emitter, op->a));
    } else {
        if (may_be_long)
            fwp_x86(code, X86_LOAD_IF + IF_NOT_BELOW, RCX, fwp_x86_in(RAX));
        load(emitter, RAX, op->a);
    }
    fwp_x86_shift_by_rcx(code, kind, RAX);
    fwp_emitter_put(emitter, op->d, RAX);
}

static void emit_leading_zeros(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;

    fwp_x86_constant(code, fwp_x86_in(RCX), 32 ^ 31);
    fwp_x86(code, X86_HIGHEST_BIT, RAX, fwp_emitter_place(emitter, op->a));
    fwp_x86(code, X86_LOAD_IF + IF_ZERO, RAX, fwp_x86_in(RCX));
    fwp_x86_immediate(code, X86_XOR, fwp_x86_in(RAX), 31);
    fwp_emitter_put(emitter, op->d, RAX);
}

static void emit_function(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;

    fwp_x86_store(code, CPU_FIELD(emitted.arguments[0]), fwp_emitter_fetch(emitter, op->a, RAX));
    fwp_x86_store(code, CPU_FIELD(emitted.arguments[1]), fwp_emitter_fetch(emitter, op->b, RAX));
    fwp_x86_store(code, CPU_FIELD(emitted.arguments[2]), fwp_emitter_fetch(emitter, op->c, RAX));
    fwp_x86_pointer(code, RAX, op->function);
    fwp_x86_call_to(code, emitter->gates.compute);
    fwp_emitter_put(emitter, op->d, RAX);
}

/* These may use RCX, and leave nothing of use in the host's flags. */
static gboolean emit_other(FwpEmitter *emitter, const FwpOp *op)
{
    switch (op->code) {
    case FWP_OP_MULTIPLY_LONG:
    case FWP_OP_MULTIPLY_LONG_SIGNED:
        emit_long_product(emitter, op);
        break;
    case FWP_OP_SHIFT_LEFT_BY:
        emit_shift_by(emitter, op, X86_SHIFT_LEFT);
        break;
    case FWP_OP_SHIFT_RIGHT_BY:
        emit_shift_by(emitter, op, X86_SHIFT_RIGHT);
        break;
    case FWP_OP_SHIFT_SIGNED_BY:
        emit_shift_by(emitter, op, X86_SHIFT_SIGNED);
        break;
    case FWP_OP_LEADING_ZEROS:
        emit_leading_zeros(emitter, op);
        break;
    case FWP_OP_COMPUTE:
        emit_function(emitter, op);
        break;
    default:
        return FALSE;
    }
    emitter->host_flags = FWP_HOST_FLAGS_NONE;
    return TRUE;
}

gboolean fwp_emitter_emit_arithmetic(FwpEmitter *emitter, const FwpOp *op)
{
    if (fwp_op_is_plain(op))
        emit_plain(emitter, op);
    else if (fwp_op_sets_all_flags(op))
        emit_with_flags(emitter, op);
    else if (op->code == FWP_OP_TEST)
        emit_test(emitter, op);
    else
        return emit_other(emitter, op);
    return TRUE;
}

/* For the even conditions. IF_ALWAYS means that the host's flags do not tell. */
static FwpX86Condition by_host_flags(FwpHostFlags flags, FwpCondition condition)
{
    static const guint8 conditions[][FWP_ALWAYS / 2] = {
        [FWP_HOST_FLAGS_OF_TEST] = {IF_ZERO, IF_ALWAYS, IF_SIGN, IF_ALWAYS, IF_ALWAYS, IF_ALWAYS,
                                    IF_ALWAYS},
        [FWP_HOST_FLAGS_OF_SUM] = {IF_ZERO, IF_BELOW, IF_SIGN, IF_OVERFLOW, IF_ALWAYS, IF_NOT_LESS,
                                   IF_GREATER},
        [FWP_HOST_FLAGS_OF_DIFFERENCE] = {IF_ZERO, IF_NOT_BELOW, IF_SIGN, IF_OVERFLOW, IF_ABOVE,
                                          IF_NOT_LESS, IF_GREATER},
    };

    return flags == FWP_HOST_FLAGS_NONE ? IF_ALWAYS : conditions[flags][condition / 2];
}

static FwpX86Condition test_flag(FwpEmitter *emitter, guint flag, FwpX86Condition condition)
{
    fwp_x86_immediate(&emitter->code, X86_COMPARE, fwp_emitter_in_cpu(flag), 0);
    return condition;
}

static FwpX86Condition by_guest_flags(FwpEmitter *emitter, FwpCondition condition)
{
    FwpAssembler *code = &emitter->code;

    switch (condition) {
    case FWP_EQUAL:
        return test_flag(emitter, FWP_FLAG_Z, IF_ZERO);
    case FWP_CARRY:
        return test_flag(emitter, FWP_FLAG_C, IF_NOT_ZERO);
    case FWP_NEGATIVE:
        return test_flag(emitter, FWP_FLAG_N, IF_SIGN);
    case FWP_OVERFLOW:
        return test_flag(emitter, FWP_FLAG_V, IF_SIGN);
    case FWP_HIGHER:
        load(emitter, RAX, FWP_FLAG_C);
        fwp_x86(code, X86_MULTIPLY, RAX, fwp_emitter_in_cpu(FWP_FLAG_Z));
        fwp_x86(code, X86_TEST, RAX, fwp_x86_in(RAX));
        return IF_NOT_ZERO;
    default:
        load(emitter, RAX, FWP_FLAG_N);
        fwp_x86(code, X86_XOR, RAX, fwp_emitter_in_cpu(FWP_FLAG_V));
        if (condition == FWP_NOT_LESS)
            return IF_NO_SIGN;
        /* All ones if less, and then nothing is above it. */
        fwp_x86_shift(code, X86_SHIFT_SIGNED, RAX, 31);
        fwp_x86(code, X86_COMPARE, RAX, fwp_emitter_in_cpu(FWP_FLAG_Z));
        return IF_BELOW;
    }
}

FwpX86Condition fwp_emitter_test(FwpEmitter *emitter, FwpCondition condition)
{
    FwpX86Condition found = by_host_flags(emitter->host_flags, condition & ~1U);

    if (found == IF_ALWAYS) {
        found = by_guest_flags(emitter, condition & ~1U);
        emitter->host_flags = FWP_HOST_FLAGS_NONE;
    }
    return found ^ (condition & 1);
}
