/* The memory protection unit. In Armv6-M and Armv7-M a region is an aligned power of two in eight
 * parts, and the highest number wins; in Armv8-M it has a base and a limit, and an overlap faults.
 * Nothing is finer than a line of 32 bytes, so rights are worked out, and remembered, by line. */
#include "sim/arm/arm.h"

#define MAX_REGIONS 16
#define N_REMEMBERED 256
#define NO_REGION (-1)
#define OVERLAP (-2)

#define CTRL_ENABLE (1U << 0)
#define CTRL_IN_FAULTS (1U << 1)
#define CTRL_BACKGROUND (1U << 2)
#define BASE_SELECTS_REGION (1U << 4)
#define REGION_ENABLE 1U

enum {
    TYPE = 0x0,
    CTRL = 0x4,
    RNR = 0x8,
    RBAR = 0xc, /* then RASR or RLAR, then three aliases of the pair */
    MAIR0 = 0x30,
    SIZE = 0x38,
};

/* Rights are FwpArmAccess bits for unprivileged code, with privileged code's above them. */
#define PRIVILEGED(rights) ((rights) << 3)
#define BOTH(rights) (PRIVILEGED(rights) | (rights))
#define READ_ONLY (FWP_ARM_READ | FWP_ARM_EXECUTE)
#define ANYTHING (READ_ONLY | FWP_ARM_WRITE)

typedef struct {
    guint32 base, extent;
} Region;

struct FwpArmMpu {
    FwpArmDevice base;
    guint32 control, selected, attributes[2];
    Region regions[MAX_REGIONS];
    struct {
        guint32 last_byte; /* of the line, so never 0 */
        guint32 rights;
    } remembered[N_REMEMBERED];
};

static gboolean is_v8(const FwpArmMpu *mpu)
{
    return fwp_arm_has(mpu->base.arm, FWP_ARM_V8);
}

static gboolean covers(const FwpArmMpu *mpu, const Region *region, guint32 address)
{
    guint size_bits = MAX((region->extent >> 1 & 31) + 1, 5);

    if (!(region->extent & REGION_ENABLE))
        return FALSE;
    if (is_v8(mpu))
        return address >= (region->base & ~31U) && address <= (region->extent | 31);
    if ((guint64)(address ^ region->base) >> size_bits)
        return FALSE;
    return size_bits < 8 || !(region->extent >> 8 >> (address >> (size_bits - 3) & 7) & 1);
}

static int find_region(const FwpArmMpu *mpu, guint32 address)
{
    int found = NO_REGION;

    for (guint i = 0; i < mpu->base.arm->core->n_regions; i++)
        if (covers(mpu, &mpu->regions[i], address))
            found = is_v8(mpu) && found != NO_REGION ? OVERLAP : (int)i;
    return found;
}

static guint rights_in(const FwpArmMpu *mpu, const Region *region)
{
    static const guint8 v7[] = {
        0,
        PRIVILEGED(ANYTHING),
        PRIVILEGED(ANYTHING) | READ_ONLY,
        BOTH(ANYTHING),
        0,
        PRIVILEGED(READ_ONLY),
        BOTH(READ_ONLY),
        BOTH(READ_ONLY),
    };
    static const guint8 v8[] = {PRIVILEGED(ANYTHING), BOTH(ANYTHING), PRIVILEGED(READ_ONLY),
                                BOTH(READ_ONLY)};
    guint rights = is_v8(mpu) ? v8[region->base >> 1 & 3] : v7[region->extent >> 24 & 7];
    guint never_executes = (is_v8(mpu) ? region->base : region->extent >> 28) & 1;

    return never_executes ? rights & ~BOTH(FWP_ARM_EXECUTE) : rights;
}

static guint find_rights(const FwpArmMpu *mpu, guint32 address)
{
    int region = find_region(mpu, address);

    if (address >> 20 == 0xe00) /* the core's own devices guard themselves */
        return BOTH(ANYTHING);
    if (region >= 0)
        return rights_in(mpu, &mpu->regions[region]);
    return region == NO_REGION && (mpu->control & CTRL_BACKGROUND) ? PRIVILEGED(ANYTHING) : 0;
}

static gboolean is_in_force(const FwpArm *arm)
{
    return arm->mpu && (arm->mpu->control & CTRL_ENABLE) &&
           ((arm->mpu->control & CTRL_IN_FAULTS) ||
            !(arm->faultmask || arm->exception == FWP_ARM_NMI ||
              arm->exception == FWP_ARM_HARD_FAULT));
}

gboolean fwp_arm_permits(FwpArm *arm, guint32 address, guint size, FwpArmAccess access,
                         gboolean is_privileged)
{
    FwpArmMpu *mpu = arm->mpu;

    if (!is_in_force(arm))
        return TRUE;
    for (guint32 line = address | 31;; line += 32) {
        guint slot = line / 32 % N_REMEMBERED;

        if (mpu->remembered[slot].last_byte != line) {
            mpu->remembered[slot].last_byte = line;
            mpu->remembered[slot].rights = find_rights(mpu, line);
        }
        if (!(mpu->remembered[slot].rights & (is_privileged ? PRIVILEGED(access) : access)))
            return FALSE;
        if (line - address + 1 >= size)
            return TRUE;
    }
}

guint32 fwp_arm_test_target(FwpArm *arm, guint32 address, gboolean as_unprivileged)
{
    enum {
        HAS_REGION = 1 << 16,
        MAY_READ = 1 << 18,
        MAY_WRITE = 1 << 19,
    };
    int region = is_in_force(arm) ? find_region(arm->mpu, address) : NO_REGION;

    if (!fwp_arm_is_privileged(arm))
        return 0;
    return (region >= 0 ? region | HAS_REGION : 0) |
           (fwp_arm_permits(arm, address, 1, FWP_ARM_READ, !as_unprivileged) ? MAY_READ : 0) |
           (fwp_arm_permits(arm, address, 1, FWP_ARM_WRITE, !as_unprivileged) ? MAY_WRITE : 0);
}

static gboolean is_base(guint32 offset)
{
    return offset >= RBAR && offset < RBAR + 32 && (offset - RBAR) % 8 == 0;
}

/* NULL if there is none to write. */
static guint32 *register_at(FwpArmMpu *mpu, guint32 offset)
{
    guint alias = (offset - RBAR) / 8;

    if (offset >= MAIR0)
        return &mpu->attributes[(offset - MAIR0) / 4];
    if (offset == CTRL || offset == RNR)
        return offset == CTRL ? &mpu->control : &mpu->selected;
    if (alias > 3)
        return NULL;

    Region *region =
        &mpu->regions[is_v8(mpu) && alias ? (mpu->selected & ~3U) + alias : mpu->selected];
    return is_base(offset) ? &region->base : &region->extent;
}

static gboolean mpu_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    FwpArmMpu *mpu = (FwpArmMpu *)device;
    const guint32 *stored = register_at(mpu, offset);

    *value = stored ? *stored : 0;
    if (offset == TYPE)
        *value = mpu->base.arm->core->n_regions << 8;
    else if (is_base(offset) && !is_v8(mpu))
        *value = (*value & ~31U) | mpu->selected;
    return fwp_arm_may_configure(mpu->base.arm);
}

static gboolean mpu_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    FwpArmMpu *mpu = (FwpArmMpu *)device;
    FwpArm *arm = mpu->base.arm;
    guint last_region = arm->core->n_regions - 1;

    if (!fwp_arm_may_configure(arm))
        return FALSE;
    if (is_base(offset) && !is_v8(mpu) && (value & BASE_SELECTS_REGION))
        mpu->selected = value & last_region;

    guint32 *stored = register_at(mpu, offset);
    if (stored)
        *stored = fwp_merge_lanes(*stored, value, lanes);
    mpu->selected &= last_region;
    memset(mpu->remembered, 0, sizeof mpu->remembered);
    if (mpu->control & CTRL_ENABLE)
        fwp_arm_start_checking(arm, FWP_ARM_CHECKS_ACCESSES);
    arm->cpu.needs_attention = TRUE; /* the rest of the block takes itself for executable */
    return TRUE;
}

void fwp_arm_add_mpu(FwpArm *arm)
{
    arm->mpu = fwp_arm_add_device(arm, (FwpDevice){0xe000ed90, SIZE, mpu_read, mpu_write},
                                  sizeof(FwpArmMpu));
}
