/* The text of the Armv8-M instructions that Capstone 4 does not know, or takes for others. */
#include "program/instruction-set.h"

static const char *register_at(guint32 op, guint low)
{
    static const char *const names[] = {"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7",
                                        "r8", "sb", "sl", "fp", "ip", "sp", "lr", "pc"};

    return names[fwp_bits(op, low + 3, low)];
}

static char *format_special(guint32 op)
{
    static const char *const names[] = {
        [8] = "msp", "psp", "msplim",    "psplim",  [16] = "primask",
        "basepri",   NULL,  "faultmask", "control", [24] = "sp",
    };
    guint number = fwp_bits(op, 6, 0);
    const char *name = number < G_N_ELEMENTS(names) ? names[number] : NULL;
    const char *state = op & 0x80 ? "_ns" : "";

    if (!name || !(*state || g_str_has_suffix(name, "lim")))
        return NULL;
    if (op & 1 << 21)
        return g_strdup_printf("mrs %s, %s%s", register_at(op, 8), name, state);
    return g_strdup_printf("msr %s%s, %s", name, state, register_at(op, 16));
}

char *fwp_thumb_v8m_text(const FwpCodePoint *point)
{
    guint32 first = fwp_code_read(point, 0, 2), op = first << 16 | fwp_code_read(point, 2, 2);

    if ((first & 0xff07) == 0x4704)
        return g_strdup_printf("%s %s", first & 0x80 ? "blxns" : "bxns", register_at(first, 3));
    if (op == 0xe97fe97f)
        return g_strdup("sg");
    if ((op & 0xfff0f03f) == 0xe840f000)
        return g_strdup_printf("tt%s%s %s, %s", op & 0x80 ? "a" : "", op & 0x40 ? "t" : "",
                               register_at(op, 8), register_at(op, 16));
    if ((op & 0xffe0ffff) == 0xec200a00)
        return g_strdup_printf("%s %s", op & 1 << 20 ? "vlldm" : "vlstm", register_at(op, 16));
    if ((op & 0xfffff000) == 0xf3ef8000 || (op & 0xfff0ff00) == 0xf3808800)
        return format_special(op);
    return NULL;
}
