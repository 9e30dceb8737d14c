/* Branches, calls and IT. */
#include "sim/arm/thumb.h"

static FwpOp *branch(FwpThumb *thumb, FwpOpCode code, guint32 offset)
{
    thumb->builder->cost = thumb->timing->branch;
    return fwp_emit_exit(thumb->builder, code, FWP_EXIT_BRANCH, fwp_thumb_pc(thumb) + offset);
}

static void branch_if(FwpThumb *thumb, FwpCondition condition, guint32 offset)
{
    if (condition >= FWP_ALWAYS)
        fwp_thumb_undefined(thumb);
    else
        branch(thumb, FWP_OP_EXIT_IF, offset)->c = condition;
}

static void set_link_register(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;

    fwp_emit_constant(builder, FWP_ARM_LR, (builder->address + builder->size) | 1);
}

void fwp_thumb_exchange(FwpThumb *thumb, guint source, FwpExitKind kind)
{
    FwpOp *op = fwp_emit_exit(thumb->builder, FWP_OP_EXIT_INDIRECT, kind, 0);

    op->a = source;
    op->b = 1;
}

static void b_conditional(FwpThumb *thumb)
{
    branch_if(thumb, fwp_thumb_field(thumb, 11, 8), fwp_sign_extend(thumb->bits, 8) << 1);
}

static void b(FwpThumb *thumb)
{
    branch(thumb, FWP_OP_EXIT, fwp_sign_extend(thumb->bits, 11) << 1);
}

static void b_conditional_wide(FwpThumb *thumb)
{
    guint32 offset = fwp_thumb_bit(thumb, 26) << 20 | fwp_thumb_bit(thumb, 11) << 19 |
                     fwp_thumb_bit(thumb, 13) << 18 | fwp_thumb_field(thumb, 21, 16) << 12 |
                     fwp_thumb_field(thumb, 10, 0) << 1;

    branch_if(thumb, fwp_thumb_field(thumb, 25, 22), fwp_sign_extend(offset, 21));
}

static guint32 long_offset(const FwpThumb *thumb)
{
    guint32 sign = fwp_thumb_bit(thumb, 26);
    guint32 offset = sign << 24 | (fwp_thumb_bit(thumb, 13) == sign) << 23 |
                     (fwp_thumb_bit(thumb, 11) == sign) << 22 |
                     fwp_thumb_field(thumb, 25, 16) << 12 | fwp_thumb_field(thumb, 10, 0) << 1;

    return fwp_sign_extend(offset, 25);
}

static void b_wide(FwpThumb *thumb)
{
    branch(thumb, FWP_OP_EXIT, long_offset(thumb));
}

static void bl(FwpThumb *thumb)
{
    set_link_register(thumb);
    fwp_emit_exit(thumb->builder, FWP_OP_EXIT, FWP_EXIT_CALL,
                  fwp_thumb_pc(thumb) + long_offset(thumb));
    thumb->builder->cost = thumb->timing->call;
}

static void bx(FwpThumb *thumb)
{
    fwp_thumb_exchange(thumb, fwp_thumb_source(thumb, fwp_thumb_register(thumb, 3)), FWP_EXIT_JUMP);
    thumb->builder->cost = thumb->timing->indirect_branch;
}

static void blx(FwpThumb *thumb)
{
    fwp_emit_move(thumb->builder, FWP_TEMP0, fwp_thumb_source(thumb, fwp_thumb_register(thumb, 3)));
    set_link_register(thumb);
    fwp_thumb_exchange(thumb, FWP_TEMP0, FWP_EXIT_INDIRECT_CALL);
    thumb->builder->cost = thumb->timing->indirect_branch;
}

/* ADD PC, Rm and MOV PC, Rm, which ignore the Thumb bit. */
static void write_pc(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint m = fwp_thumb_register(thumb, 3);
    gboolean is_move = fwp_thumb_bit(thumb, 9);

    fwp_emit_immediate(builder, FWP_OP_ADD_I, FWP_TEMP0, fwp_thumb_source(thumb, m),
                       is_move ? 0 : fwp_thumb_pc(thumb));
    fwp_emit_immediate(builder, FWP_OP_OR_I, FWP_TEMP0, FWP_TEMP0, 1);
    fwp_thumb_exchange(thumb, FWP_TEMP0,
                       is_move && m == FWP_ARM_LR ? FWP_EXIT_JUMP : FWP_EXIT_TABLE);
    builder->cost = thumb->timing->indirect_branch;
}

static void cbz_cbnz(FwpThumb *thumb)
{
    FwpOp *op =
        branch(thumb, fwp_thumb_bit(thumb, 11) ? FWP_OP_EXIT_IF_DIFFERENT : FWP_OP_EXIT_IF_SAME,
               fwp_thumb_bit(thumb, 9) << 6 | fwp_thumb_field(thumb, 7, 3) << 1);

    op->a = fwp_thumb_low_register(thumb, 0);
    op->b = FWP_ZERO;
}

static void tbb_tbh(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    gboolean has_halfwords = fwp_thumb_bit(thumb, 4);
    guint table = fwp_thumb_source(thumb, fwp_thumb_register(thumb, 16));

    fwp_thumb_check_access(thumb,
                           &(FwpThumbAddress){table, fwp_thumb_register(thumb, 0), has_halfwords},
                           1 + has_halfwords, TRUE);
    fwp_emit(builder, has_halfwords ? FWP_OP_LOAD_16_INDEXED : FWP_OP_LOAD_8_INDEXED, FWP_TEMP0,
             table, fwp_thumb_register(thumb, 0))
        ->immediate = has_halfwords;
    fwp_emit_constant(builder, FWP_TEMP1, fwp_thumb_pc(thumb) | 1);
    fwp_emit(builder, FWP_OP_ADD_SHIFTED, FWP_TEMP0, FWP_TEMP1, FWP_TEMP0)->immediate = 1;
    fwp_thumb_exchange(thumb, FWP_TEMP0, FWP_EXIT_TABLE);
    builder->cost = thumb->timing->table_branch;
}

static void it(FwpThumb *thumb)
{
    thumb->builder->state = fwp_thumb_field(thumb, 7, 0);
}

const FwpThumbEncoding fwp_thumb_branches[] = {
    {"1101 cccc iiiiiiii", FWP_ARM_BASELINE, b_conditional},
    {"11100 iiiiiiiiiii", FWP_ARM_BASELINE, b},
    {"010001 11 0 mmmm xxx", FWP_ARM_BASELINE, bx},
    {"010001 11 1 mmmm xxx", FWP_ARM_BASELINE, blx},
    {"010001 o0 1 mmmm 111", FWP_ARM_BASELINE, write_pc},
    {"1011 o0i1 iiiii nnn", FWP_ARM_RICH_BASELINE, cbz_cbnz},
    {"1011 1111 cccc mmmm", FWP_ARM_MAINLINE, it},
    {"11110 s iiiiiiiiii  11j1j iiiiiiiiiii", FWP_ARM_BASELINE, bl},
    {"11110 s iiiiiiiiii  10j1j iiiiiiiiiii", FWP_ARM_RICH_BASELINE, b_wide},
    {"11110 s cccc iiiiii  10j0j iiiiiiiiiii", FWP_ARM_MAINLINE, b_conditional_wide},
    {"1110 1000 1101 nnnn  1111 0000 000h mmmm", FWP_ARM_MAINLINE, tbb_tbh},
    {0},
};
