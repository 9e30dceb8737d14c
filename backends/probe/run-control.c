#include "probe/run-control.h"

#include "base/error.h"
#include "probe/cortex-m.h"

#include <glib/gi18n.h>

#define HALT_TIMEOUT (200 * G_TIME_SPAN_MILLISECOND)
#define RESET_TIMEOUT (2 * G_TIME_SPAN_SECOND)

/* In the order of DCRSR's numbers. */
enum {
    ARM_PC = 15,
    ARM_XPSR,
    ARM_MSP,
    ARM_PSP,
    N_ARM_REGISTERS
};
static const char *const arm_registers[] = {
    "r0",  "r1",  "r2",  "r3", "r4", "r5", "r6",   "r7",  "r8",  "r9",
    "r10", "r11", "r12", "sp", "lr", "pc", "xPSR", "msp", "psp", NULL,
};
/* All that call frame information starts from. */
static const char *const riscv_registers[] = {"pc", "ra", "sp", "fp", NULL};

static void take_arm_registers(FwpRegisters *registers, const guint32 *values)
{
    *registers = (FwpRegisters){
        .pc = values[ARM_PC], .xpsr = values[ARM_XPSR], .process_stack_pointer = values[ARM_PSP]};
    for (guint i = 0; i < ARM_PC; i++)
        registers->general[i] = values[i];
}

static gboolean halt_through_link(FwpLink *link, const FwpProbedCore *core, FwpRegisters *registers,
                                  gboolean *was_halted, GError **error)
{
    guint32 values[N_ARM_REGISTERS] = {0};

    if (!link->class->halt(link, core->number, core->cpuid ? arm_registers : riscv_registers,
                           values, was_halted, error))
        return FALSE;
    if (core->cpuid)
        take_arm_registers(registers, values);
    else
        *registers = (FwpRegisters){{[1] = values[1], [2] = values[2], [8] = values[3]}, values[0]};
    return TRUE;
}

/* Failed reads are no reason to give up: a chip may not answer while it resets. */
static gboolean await_status(FwpLink *link, guint port, guint32 bits, gint64 timeout,
                             GError **error)
{
    gint64 deadline = g_get_monotonic_time() + timeout;
    guint32 seen = 0;

    do {
        guint32 status = 0;

        if (fwp_link_read_word(link, port, DHCSR, &status, NULL))
            seen = status | (seen & DHCSR_S_RESET_ST);
        if ((seen & bits) == bits)
            return TRUE;
    } while (g_get_monotonic_time() < deadline);
    g_set_error_literal(error, FWP_LINK_ERROR, FWP_LINK_ERROR_WAIT,
                        _("the core does not halt; halting may be disabled on this chip"));
    return FALSE;
}

gboolean fwp_await_halt(const FwpProbedCore *core, GError **error)
{
    return await_status(core->link, core->number, DHCSR_S_HALT, HALT_TIMEOUT, error);
}

guint fwp_link_batch_read_register(FwpLinkBatch *batch, guint port, guint number)
{
    fwp_link_batch_write(batch, port, DCRSR, number);

    guint index = fwp_link_batch_read(batch, port, DHCSR, 1);

    fwp_link_batch_read(batch, port, DCRDR, 1);
    return index;
}

gboolean fwp_link_batch_take_register(const FwpLinkBatch *batch, guint index, guint32 *value,
                                      GError **error)
{
    const guint32 *pair = fwp_link_batch_words(batch, index);

    *value = pair[1];
    if (pair[0] & DHCSR_S_REGRDY)
        return TRUE;
    g_set_error_literal(error, FWP_LINK_ERROR, FWP_LINK_ERROR_WAIT,
                        _("the core is too slow to give its registers; lower the speed"));
    return FALSE;
}

static gboolean read_arm_registers(FwpLink *link, guint port, FwpRegisters *registers,
                                   GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
    guint indices[N_ARM_REGISTERS];
    guint32 values[N_ARM_REGISTERS];

    for (guint i = 0; i < N_ARM_REGISTERS; i++)
        indices[i] = fwp_link_batch_read_register(batch, port, i);
    if (!fwp_link_run(link, batch, error))
        return FALSE;
    for (guint i = 0; i < N_ARM_REGISTERS; i++)
        if (!fwp_link_batch_take_register(batch, indices[i], &values[i], error))
            return FALSE;
    take_arm_registers(registers, values);
    return TRUE;
}

static gboolean enable_halting(FwpProbed *target, guint port, GError **error)
{
    return fwp_probed_change(target, port, DHCSR, DHCSR_C_DEBUGEN, DHCSR_C_DEBUGEN, error);
}

gboolean fwp_halt(FwpProbed *target, const FwpProbedCore *core, FwpRegisters *registers,
                  gboolean *was_halted, GError **error)
{
    FwpLink *link = target->link;
    guint port = core->number;
    guint32 status = 0;

    if (link->has_run_control)
        return halt_through_link(link, core, registers, was_halted, error);
    if (!fwp_link_read_word(link, port, DHCSR, &status, error))
        return FALSE;
    *was_halted = (status & DHCSR_S_HALT) != 0;
    if (*was_halted)
        return TRUE;
    if (!(status & DHCSR_C_DEBUGEN) && !enable_halting(target, port, error))
        return FALSE;
    if (fwp_link_write_word(link, port, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN | DHCSR_C_HALT, error) &&
        fwp_await_halt(core, error) && read_arm_registers(link, port, registers, error))
        return TRUE;
    fwp_resume(target, core, NULL);
    return FALSE;
}

gboolean fwp_resume(FwpProbed *target, const FwpProbedCore *core, GError **error)
{
    FwpLink *link = target->link;

    for (guint left = FWP_N_RESUME_TRIES; left > 0; left--) {
        g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
        GError **last_error = left == 1 ? error : NULL;

        fwp_link_batch_write(batch, core->number, SCB_DFSR, DFSR_HALTED | DFSR_VCATCH);
        fwp_link_batch_write(batch, core->number, DHCSR, DHCSR_KEY | DHCSR_C_DEBUGEN);
        if (link->has_run_control ? link->class->resume(link, core->number, last_error)
                                  : fwp_link_run(link, batch, last_error))
            return TRUE;
    }
    return FALSE;
}

gboolean fwp_reset_and_halt(FwpProbed *target, GError **error)
{
    FwpLink *link = target->link;
    guint port = target->cores->number;

    if (link->has_run_control)
        return link->class->reset(link, error);
    if (!target->cores->cpuid)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("--reset works on a Cortex-M; reset this core by hand once recording"));
    if (!enable_halting(target, port, error) ||
        !fwp_probed_change(target, port, DEMCR, DEMCR_VC_CORERESET, DEMCR_VC_CORERESET, error))
        return FALSE;
    /* The reset may swallow the write's acknowledgement. */
    fwp_link_write_word(link, port, SCB_AIRCR, AIRCR_KEY | AIRCR_SYSRESETREQ, NULL);
    return await_status(link, port, DHCSR_S_RESET_ST | DHCSR_S_HALT, RESET_TIMEOUT, error) &&
           fwp_probed_change(target, port, DEMCR, DEMCR_VC_CORERESET, 0, error);
}

gboolean fwp_release_from_reset(FwpProbed *target, GError **error)
{
    FwpLink *link = target->link;

    /* OpenOCD has halted every core. */
    for (guint port = 0; link->has_run_control && port < link->n_cores; port++)
        if (port != target->cores->number)
            link->class->resume(link, port, NULL);
    target->cores->is_halted = FALSE;
    return fwp_resume(target, target->cores, error);
}
