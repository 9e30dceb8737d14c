#include "sim/arm/arm.h"

#include "exception-names.h"
#include "sim/arm/thumb.h"

#include <elf.h>

gpointer fwp_arm_add_device(FwpArm *arm, FwpDevice device, gsize struct_size)
{
    FwpArmDevice *added = g_malloc0(struct_size);

    *added = (FwpArmDevice){device, arm};
    fwp_memory_add_device(arm->cpu.memory, &added->device);
    return added;
}

gboolean fwp_arm_may_configure(const FwpArm *arm)
{
    return fwp_arm_is_privileged(arm) || arm->cpu.memory->is_debugger;
}

static void find_boot(const FwpProgram *program, FwpBoot *boot)
{
    FwpVectorTable table;

    if (fwp_find_vector_table(program, &table))
        *boot = (FwpBoot){table.reset & ~1U, table.stack_pointer, table.address};
    else
        *boot = (FwpBoot){.pc = fwp_program_machine(program)->entry & ~1U};
}

static void add_devices(FwpCpu *cpu)
{
    FwpArm *arm = fwp_arm(cpu);

    arm->core = (const FwpArmCore *)cpu->core;
    fwp_arm_add_systick(arm);
    fwp_arm_add_nvic(arm);
    if (fwp_arm_has(arm, FWP_ARM_FLOAT))
        fwp_arm_add_fpu(arm);
    if (arm->core->n_regions > 0)
        fwp_arm_add_mpu(arm);
    fwp_arm_add_system_control(arm);
    if (fwp_arm_is_mainline(arm))
        fwp_arm_add_trace_units(arm);
    if (fwp_arm_has(arm, FWP_ARM_BIT_BANDS))
        fwp_arm_add_bit_bands(arm);
}

static gboolean starts_by_vector(FwpCpu *cpu, const FwpBoot *boot)
{
    guint32 vector;

    return fwp_memory_load(cpu->memory, boot->vectors + 4, 4, &vector) && vector == (boot->pc | 1);
}

static void reset(FwpCpu *cpu, const FwpBoot *boot)
{
    static const guint always_enabled[] = {FWP_ARM_NMI, FWP_ARM_HARD_FAULT, FWP_ARM_SVCALL,
                                           FWP_ARM_PENDSV, FWP_ARM_SYSTICK};
    FwpArm *arm = fwp_arm(cpu);

    cpu->pc = boot->pc;
    cpu->registers[FWP_ARM_SP] = boot->stack_pointer;
    cpu->registers[FWP_ARM_LR] = G_MAXUINT32;
    cpu->traps_unaligned = !fwp_arm_is_mainline(arm);
    fwp_arm_set_flags(arm, 0);
    /* A program with no vector table has no start-up code to turn the FPU on. */
    fwp_arm_reset_fpu(arm, !starts_by_vector(cpu, boot));
    arm->vtor = boot->vectors;
    arm->ccr = FWP_ARM_CCR_ALIGN_STACK | (cpu->traps_unaligned ? FWP_ARM_CCR_TRAP_UNALIGNED : 0);
    for (guint i = 0; i < G_N_ELEMENTS(always_enabled); i++)
        fwp_arm_set_put(&arm->enabled, always_enabled[i], TRUE);
}

static void decode_return(FwpBuilder *builder, guint32 result)
{
    fwp_emit_constant(builder, 0, result);
    fwp_thumb_exchange(&(FwpThumb){.builder = builder}, FWP_ARM_LR, FWP_EXIT_JUMP);
}

const FwpArchitecture fwp_arm_architecture = {
    .elf_machine = EM_ARM,
    .cpu_size = sizeof(FwpArm),
    .stack_pointer = FWP_ARM_SP,
    .return_address = FWP_ARM_LR,
    .first_argument = 0,
    .cores = fwp_arm_cores,
    .busiest_registers = {FWP_ARM_SP, 3, 0, 1, 2, 4, 5, 6, 7},
    .choose_core = fwp_arm_choose_core,
    .find_boot = find_boot,
    .add_devices = add_devices,
    .reset = reset,
    .decode = fwp_thumb_decode,
    .decode_return = decode_return,
    .instruction_size = fwp_thumb_size_at,
    .attend = fwp_arm_attend,
    .drive_interrupt = fwp_arm_drive_interrupt,
    .bad_access = fwp_arm_bad_access,
    .bad_fetch = fwp_arm_bad_fetch,
    .read_register = fwp_arm_read_register,
    .write_register = fwp_arm_write_register,
};
