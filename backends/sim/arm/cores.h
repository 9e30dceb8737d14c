/* The Arm M-profile architecture, and its cores as data. */
#pragma once

#include "sim/engine/cpu.h"

extern const FwpArchitecture fwp_arm_architecture;

/* The numbers of the debug interface's DCRSR; r0 to r12 are themselves. */
enum {
    FWP_ARM_SP = 13,
    FWP_ARM_LR,
    FWP_ARM_PC,
    FWP_ARM_XPSR,
    FWP_ARM_MSP,
    FWP_ARM_PSP,
    FWP_ARM_MASKS = 20, /* CONTROL, FAULTMASK, BASEPRI and PRIMASK, from the highest byte down */
};

typedef enum {
    FWP_ARM_BASELINE = 0,      /* Armv6-M */
    FWP_ARM_MAINLINE = 1 << 0, /* all that Armv7-M adds */
    FWP_ARM_UNPRIVILEGED = 1 << 1,
} FwpArmFeatures;

/* Cycles with no wait states. Whatever is not listed takes one. */
typedef struct {
    guint8 load_store;
    guint8 pipelined_load;                /* when an independent load or store comes next */
    guint8 branch, call, indirect_branch; /* when taken */
    guint8 loaded_branch;                 /* added to a load of the PC */
    guint8 table_branch;
    guint8 multiply_add, multiply_long, multiply_add_long;
    guint8 divide; /* at the least */
    guint8 special_register, barrier, instruction_barrier, wait;
    guint8 exception_entry, exception_return, tail_chain;
} FwpArmTiming;

typedef struct {
    FwpCoreModel model;
    FwpArmFeatures features;
    guint32 cpuid;
    guint n_interrupts, priority_bits;
    FwpArmTiming timing;
} FwpArmCore;

/* Ends with NULL. */
extern const FwpCoreModel *const fwp_arm_cores[];

const FwpCoreModel *fwp_arm_choose_core(const FwpMachine *built_for, GError **error);
