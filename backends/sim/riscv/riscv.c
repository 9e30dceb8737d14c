#include "sim/riscv/riscv.h"

#include <elf.h>

#define LONGEST_START_UP 200 /* in instructions, before the stack pointer is set */

/* The cycles are those of the CV32E40P user manual, "Pipeline Details", with an FPU of no latency.
 * That core has no atomics, and the manual gives no time for a trap. */
static const FwpRiscvCore rv32imafc = {
    {"rv32imafc", &fwp_riscv_architecture},
    {.branch = 3,
     .jump = 2,
     .split_target = 1,
     .load_use = 1,
     .jump_use = 1,
     .multiply_high = 5,
     .divide = 3,
     .atomic = 2,
     .float_divide = 19,
     .slow_csr = 4,
     .trap_entry = 3},
};

static const FwpCoreModel *const cores[] = {&rv32imafc.model, NULL};

static const FwpCoreModel *choose_core(const FwpMachine *built_for, GError **error)
{
    return &rv32imafc.model;
}

static FwpRiscvInstruction instruction_in(const FwpProgram *program, guint32 address)
{
    gsize available = 0;
    const guint8 *bytes = fwp_program_bytes_at(program, address, &available);
    guint32 bits = 0;

    if (bytes)
        memcpy(&bits, bytes, MIN(available, sizeof bits));
    return fwp_riscv_decode(bits);
}

/* There is no vector table to give it, so this looks for start-up code that loads a constant. */
static guint32 find_stack_pointer(const FwpProgram *program, guint32 pc)
{
    for (guint n = 0; n < LONGEST_START_UP; n++) {
        FwpRiscvInstruction first = instruction_in(program, pc);
        FwpRiscvInstruction second = instruction_in(program, pc + first.size);
        gboolean is_relative = first.operation == FWP_RISCV_AUIPC;

        if (first.rd == FWP_RISCV_SP && (is_relative || first.operation == FWP_RISCV_LUI)) {
            gboolean adds = second.operation == FWP_RISCV_ADDI && second.rd == FWP_RISCV_SP &&
                            second.rs1 == FWP_RISCV_SP;

            return (is_relative ? pc : 0) + first.immediate + (adds ? second.immediate : 0);
        }
        pc += first.operation == FWP_RISCV_JAL && first.rd == 0 ? first.immediate : first.size;
    }
    return 0;
}

/* A stack that lies among the data says nothing of where RAM ends. */
static gboolean is_among_data(const FwpProgram *program, guint32 stack_pointer)
{
    guint n_segments;
    const FwpSegment *segments = fwp_program_segments(program, &n_segments);

    for (guint i = 0; i < n_segments; i++)
        if (stack_pointer - segments[i].address < segments[i].size)
            return TRUE;
    return FALSE;
}

static void find_boot(const FwpProgram *program, FwpBoot *boot)
{
    guint32 entry = fwp_program_machine(program)->entry & ~1U;
    guint32 stack_pointer = find_stack_pointer(program, entry);

    *boot = (FwpBoot){entry, is_among_data(program, stack_pointer) ? 0 : stack_pointer};
}

static void add_devices(FwpCpu *cpu)
{
    fwp_riscv(cpu)->timing = &((const FwpRiscvCore *)cpu->core)->timing;
    fwp_riscv_add_clint(fwp_riscv(cpu));
}

static void reset(FwpCpu *cpu, const FwpBoot *boot)
{
    cpu->pc = boot->pc;
    cpu->registers[FWP_RISCV_SP] = boot->stack_pointer;
    fwp_riscv_write_csr(fwp_riscv(cpu), FWP_CSR_MSTATUS, 0);
}

static guint instruction_size(FwpCpu *cpu, guint32 address)
{
    return fwp_riscv_instruction_at(cpu, address).size;
}

static gboolean is_in_register_file(guint number)
{
    return number > FWP_RISCV_DEBUG_X0 && number < FWP_RISCV_DEBUG_X0 + 2 * FWP_RISCV_F0;
}

static guint32 read_register(FwpCpu *cpu, guint number)
{
    if (is_in_register_file(number))
        return cpu->registers[number - FWP_RISCV_DEBUG_X0];
    if (number == FWP_RISCV_DEBUG_PC)
        return cpu->pc;
    return fwp_riscv_has_csr(number) ? fwp_riscv_read_csr(fwp_riscv(cpu), number) : 0;
}

static void write_register(FwpCpu *cpu, guint number, guint32 value)
{
    if (is_in_register_file(number))
        cpu->registers[number - FWP_RISCV_DEBUG_X0] = value;
    else if (number == FWP_RISCV_DEBUG_PC)
        cpu->pc = value & ~1U;
    else if (fwp_riscv_has_csr(number))
        fwp_riscv_write_csr(fwp_riscv(cpu), number, value);
}

static void decode_return(FwpBuilder *builder, guint32 result)
{
    fwp_emit_constant(builder, FWP_RISCV_A0, result);
    fwp_emit_exit(builder, FWP_OP_EXIT_INDIRECT, FWP_EXIT_JUMP, 0)->a = FWP_RISCV_RA;
}

const FwpArchitecture fwp_riscv_architecture = {
    .elf_machine = EM_RISCV,
    .cpu_size = sizeof(FwpRiscv),
    .stack_pointer = FWP_RISCV_SP,
    .return_address = FWP_RISCV_RA,
    .first_argument = FWP_RISCV_A0,
    .cores = cores,
    .busiest_registers = {FWP_RISCV_SP, 15, 10, 11, 12, 13, 14, 8, 16},
    .choose_core = choose_core,
    .find_boot = find_boot,
    .add_devices = add_devices,
    .reset = reset,
    .decode = fwp_riscv_translate,
    .decode_return = decode_return,
    .instruction_size = instruction_size,
    .attend = fwp_riscv_attend,
    .drive_interrupt = fwp_riscv_drive_interrupt,
    .bad_access = fwp_riscv_bad_access,
    .bad_fetch = fwp_riscv_bad_fetch,
    .read_register = read_register,
    .write_register = write_register,
};
