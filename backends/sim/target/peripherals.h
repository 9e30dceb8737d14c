/* Every register that is not the core's own. One reads as it was last written, unless a target's
 * rule says otherwise. One thread uses them at a time. */
#pragma once

#include "sim/engine/cpu.h"
#include "sim/target/statement.h"
#include "sim/target/target.h"

typedef struct FwpPeripherals FwpPeripherals;

/* What rules need from outside the chip. It must outlast the run. */
typedef struct {
    const FwpProgram *program;
    GBytes *typed; /* at the console, or NULL */
    double (*hertz)(gpointer data);
    gpointer data;
} FwpSurroundings;

/* Add these after the core's own devices. Reset values come from @program's SVD file. */
FwpPeripherals *fwp_peripherals_new(FwpCpu *cpu, const FwpProgram *program);
void fwp_peripherals_free(FwpPeripherals *peripherals);

/* Puts the rules of @target, which must outlive them, into force. The CPU needs its host first. */
gboolean fwp_peripherals_apply(FwpPeripherals *peripherals, const FwpTarget *target,
                               const FwpSurroundings *surroundings, GError **error);

/* The set of addresses that the firmware has touched and that no rule mentions. */
GHashTable *fwp_peripherals_unknown(const FwpPeripherals *peripherals);
guint64 fwp_peripherals_n_reads(const FwpPeripherals *peripherals);

/* Reads the word at @address with no effect. FALSE if it is none of these registers, or if time or
 * reading may change it. @described gets the bits that rules account for. */
gboolean fwp_peripherals_peek(const FwpPeripherals *peripherals, guint32 address, guint32 *value,
                              guint32 *described);
