/* The F extension. The CPU's floats hold frm, and fflags in an order of their own. */
#include "sim/riscv/decoder.h"

#define SIGN (1U << 31)
#define ONE_BIT_EXPONENT (1U << FWP_SINGLE)

static gboolean touch_fpu(FwpCpu *cpu, const FwpOp *op)
{
    FwpRiscv *hart = fwp_riscv(cpu);
    guint32 status = hart->csrs[FWP_CSR_MSTATUS];

    if (!(status & FWP_RISCV_STATUS_FS))
        return fwp_riscv_illegal(cpu, op);
    fwp_riscv_write_csr(hart, FWP_CSR_MSTATUS, status | FWP_RISCV_STATUS_FS);
    return TRUE;
}

void fwp_riscv_require_fpu(FwpBuilder *builder)
{
    if (!(builder->known & FWP_RISCV_FPU_IS_READY))
        fwp_emit_helper(builder, touch_fpu, 0, FWP_ZERO, FWP_RISCV_FPU_IS_UNTOUCHED)->code =
            FWP_OP_CHECK;
    builder->known |= FWP_RISCV_FPU_IS_READY;
}

static guint32 classify(guint32 a, guint32 b, guint32 c)
{
    guint32 magnitude = a & ~SIGN;
    guint rank = (magnitude != 0) + (magnitude >= ONE_BIT_EXPONENT) +
                 (magnitude == fwp_float_infinity(FWP_SINGLE));

    if (fwp_float_is_nan(FWP_SINGLE, a))
        return fwp_float_is_signalling(FWP_SINGLE, a) ? 1 << 8 : 1 << 9;
    return a & SIGN ? 8U >> rank : 16U << rank;
}

/* A NaN gives the highest integer. */
static guint32 to_integer(FwpFloatState *state, guint32 a, gint64 lowest, gint64 highest)
{
    gint64 integer =
        fwp_float_to_integer(state, FWP_SINGLE, a, 0, state->rounding, lowest, highest);

    return fwp_float_is_nan(FWP_SINGLE, a) ? highest : integer;
}

static guint32 calculate(FwpFloatState *state, FwpRiscvOperation operation, guint32 a, guint32 b,
                         guint32 c)
{
    switch (operation) {
    case FWP_RISCV_FADD:
        return fwp_float_add(state, FWP_SINGLE, a, b);
    case FWP_RISCV_FSUB:
        return fwp_float_add(state, FWP_SINGLE, a, b ^ SIGN);
    case FWP_RISCV_FMUL:
        return fwp_float_multiply(state, FWP_SINGLE, a, b);
    case FWP_RISCV_FDIV:
        return fwp_float_divide(state, FWP_SINGLE, a, b);
    case FWP_RISCV_FSQRT:
        return fwp_float_square_root(state, FWP_SINGLE, a);
    case FWP_RISCV_FMIN:
    case FWP_RISCV_FMAX:
        return fwp_float_extreme(state, FWP_SINGLE, a, b, operation == FWP_RISCV_FMAX);
    case FWP_RISCV_FEQ:
        return fwp_float_compare(state, FWP_SINGLE, a, b, FALSE) == FWP_FLOAT_EQUAL;
    case FWP_RISCV_FLT:
        return fwp_float_compare(state, FWP_SINGLE, a, b, TRUE) == FWP_FLOAT_LESS;
    case FWP_RISCV_FLE:
        return fwp_float_compare(state, FWP_SINGLE, a, b, TRUE) <= FWP_FLOAT_EQUAL;
    case FWP_RISCV_FCVT_W_S:
        return to_integer(state, a, G_MININT32, G_MAXINT32);
    case FWP_RISCV_FCVT_WU_S:
        return to_integer(state, a, 0, G_MAXUINT32);
    case FWP_RISCV_FCVT_S_W:
        return fwp_float_from_integer(state, FWP_SINGLE, (gint32)a, 0);
    case FWP_RISCV_FCVT_S_WU:
        return fwp_float_from_integer(state, FWP_SINGLE, a, 0);
    default:
        return fwp_float_fuse(state, FWP_SINGLE, a, b, c);
    }
}

static gboolean run(FwpCpu *cpu, const FwpOp *op, FwpRiscvOperation operation, guint rounding)
{
    guint32 *r = cpu->registers;
    FwpFloatState state = cpu->floats;

    if (rounding != FWP_RISCV_DYNAMIC_ROUNDING)
        state.rounding = rounding;
    if (state.rounding > FWP_ROUND_NEAREST_AWAY)
        return fwp_riscv_illegal(cpu, op);
    r[op->d] = calculate(&state, operation, r[op->a], r[op->b], r[op->c]);
    cpu->floats.flags = state.flags;
    return TRUE;
}

/* FWP_TEMP2 holds the operation, above its rounding mode. */
static gboolean run_in_full(FwpCpu *cpu, const FwpOp *op)
{
    return run(cpu, op, cpu->registers[FWP_TEMP2] >> 3, cpu->registers[FWP_TEMP2] & 7);
}

static const FwpOpCode shortcuts[FWP_RISCV_N_OPERATIONS] = {
    [FWP_RISCV_FMADD] = FWP_OP_FLOAT_FUSE,    [FWP_RISCV_FADD] = FWP_OP_FLOAT_ADD,
    [FWP_RISCV_FSUB] = FWP_OP_FLOAT_SUBTRACT, [FWP_RISCV_FMUL] = FWP_OP_FLOAT_MULTIPLY,
    [FWP_RISCV_FDIV] = FWP_OP_FLOAT_DIVIDE,
};

static gboolean run_past_shortcut(FwpCpu *cpu, const FwpOp *op)
{
    FwpRiscvOperation operation = FWP_RISCV_FMADD;

    while (shortcuts[operation] != op->code)
        operation++;
    return run(cpu, op, operation, FWP_RISCV_DYNAMIC_ROUNDING);
}

static void emit_arithmetic(const FwpRiscvDecoder *decoder, FwpRiscvOperation operation, guint a,
                            guint c)
{
    FwpBuilder *builder = decoder->builder;
    guint rounding = decoder->instruction.rounding;
    FwpOp *op;

    if (shortcuts[operation] && rounding == FWP_RISCV_DYNAMIC_ROUNDING) {
        op = fwp_emit_helper(builder, run_past_shortcut, decoder->d, a, decoder->b);
        op->code = shortcuts[operation];
    } else {
        fwp_emit_constant(builder, FWP_TEMP2, operation << 3 | rounding);
        op = fwp_emit_helper(builder, run_in_full, decoder->d, a, decoder->b);
    }
    op->c = c;
    if (operation == FWP_RISCV_FDIV || operation == FWP_RISCV_FSQRT)
        builder->cost = decoder->timing->float_divide;
}

static guint negated(FwpBuilder *builder, guint d, guint a)
{
    return fwp_emit_immediate(builder, FWP_OP_XOR_I, d, a, SIGN)->d;
}

static void fuse(const FwpRiscvDecoder *decoder, FwpRiscvOperation operation)
{
    guint a = decoder->a, c = decoder->instruction.rs3;

    if (operation == FWP_RISCV_FNMSUB || operation == FWP_RISCV_FNMADD)
        a = negated(decoder->builder, FWP_TEMP0, a);
    if (operation == FWP_RISCV_FMSUB || operation == FWP_RISCV_FNMADD)
        c = negated(decoder->builder, FWP_TEMP1, c);
    emit_arithmetic(decoder, FWP_RISCV_FMADD, a, c);
}

/* Each flips a's sign, or not, by the top bit of a value. */
static void inject_sign(const FwpRiscvDecoder *decoder, FwpRiscvOperation operation)
{
    FwpBuilder *builder = decoder->builder;
    guint flip = decoder->b;

    if (operation == FWP_RISCV_FSGNJ && decoder->a == decoder->b) {
        fwp_emit_move(builder, decoder->d, decoder->a);
        return;
    }
    if (operation != FWP_RISCV_FSGNJX)
        flip = fwp_emit(builder, FWP_OP_XOR, FWP_TEMP0, decoder->a, decoder->b)->d;
    if (operation == FWP_RISCV_FSGNJN)
        flip = negated(builder, FWP_TEMP0, flip);
    fwp_emit_immediate(builder, FWP_OP_AND_I, FWP_TEMP0, flip, SIGN);
    fwp_emit(builder, FWP_OP_XOR, decoder->d, decoder->a, FWP_TEMP0);
}

void fwp_riscv_translate_float(const FwpRiscvDecoder *decoder)
{
    FwpBuilder *builder = decoder->builder;
    FwpRiscvOperation operation = decoder->instruction.operation;
    guint32 offset = decoder->instruction.immediate;

    fwp_riscv_require_fpu(builder);
    if (operation == FWP_RISCV_FLW)
        fwp_emit_immediate(builder, FWP_OP_LOAD_32, decoder->d, decoder->a, offset);
    else if (operation == FWP_RISCV_FSW)
        fwp_emit_immediate(builder, FWP_OP_STORE_32, decoder->b, decoder->a, offset);
    else if (operation == FWP_RISCV_FMV_X_W || operation == FWP_RISCV_FMV_W_X)
        fwp_emit_move(builder, decoder->d, decoder->a);
    else if (operation == FWP_RISCV_FCLASS)
        fwp_emit_function(builder, classify, decoder->d, decoder->a, FWP_ZERO);
    else if (operation >= FWP_RISCV_FMADD && operation <= FWP_RISCV_FNMADD)
        fuse(decoder, operation);
    else if (operation >= FWP_RISCV_FSGNJ && operation <= FWP_RISCV_FSGNJX)
        inject_sign(decoder, operation);
    else
        emit_arithmetic(decoder, operation, decoder->a, FWP_ZERO);
}
