#include "probe/swo-ends.h"

#include "base/error.h"
#include "probe/swo-comparators.h"
#include "store/regions.h"

#include <glib/gi18n.h>

static guint32 setting_of(const FwpSession *session, const FwpItmConfig *config, guint number)
{
    if (config->variables[number])
        return fwp_comparator_for_writes(session, config->variables[number]);
    return config->places[number] ? fwp_comparator_for_instruction(session) : 0;
}

static gboolean claim(FwpSession *session, const FwpItmConfig *config, guint32 setting,
                      guint32 address, guint *number, GError **error)
{
    guint taken = config->tasks.find ? 1U << config->tasks.comparator : 0;

    for (guint i = 0; i < FWP_ITM_N_COMPARATORS; i++)
        taken |= setting_of(session, config, i) ? 1U << i : 0;
    if (!fwp_comparator_find(session, taken, setting, number))
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("these regions need more DWT comparators than are free; time fewer at "
                          "once, or between writes to an ITM port"));
    return fwp_comparator_aim(session, *number, address, error);
}

static gboolean add_addresses(FwpSession *session, FwpItmConfig *config, const GArray *addresses,
                              GError **error)
{
    guint32 setting = fwp_comparator_for_instruction(session);

    if (addresses && !setting)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("only Armv8-M can trace that a line is reached; give write:VARIABLE as "
                          "each end, or --allow-halt in place of --swo"));
    for (guint i = 0, number = 0; addresses && i < addresses->len; i++) {
        guint32 address = g_array_index(addresses, guint64, i);

        if (fwp_itm_config_has_place(config, address))
            continue;
        if (!claim(session, config, setting, address, &number, error))
            return FALSE;
        config->places[number] = address;
    }
    return TRUE;
}

static gboolean add_write(FwpSession *session, FwpItmConfig *config, const char *name,
                          GPtrArray *variables, GError **error)
{
    if (!name || fwp_itm_config_sees_writes(config, name))
        return TRUE;

    FwpVariable *variable = fwp_program_find_variable(session->run->program, name, error);
    guint number = 0;

    if (!variable)
        return FALSE;
    g_ptr_array_add(variables, variable);
    if (!fwp_comparator_can_trace(variable))
        return fwp_fail(error, FWP_ERROR_USAGE,
                        _("the DWT cannot trace %s; choose an aligned variable of 1, 2 or 4 bytes"),
                        name);
    if (!claim(session, config, fwp_comparator_for_writes(session, variable), variable->address,
               &number, error))
        return FALSE;
    config->variables[number] = variable;
    return TRUE;
}

gboolean fwp_swo_ends_prepare(FwpSession *session, FwpItmConfig *config, GPtrArray *variables,
                              GError **error)
{
    const FwpRegions *regions = fwp_sink_regions(session->run->sink);
    guint count = regions ? fwp_regions_count(regions) : 0;

    /* Addresses go first, as not every comparator can match one. */
    for (guint i = 0; i < count; i++)
        if (!add_addresses(session, config, fwp_regions_get(regions, i)->from.addresses, error) ||
            !add_addresses(session, config, fwp_regions_get(regions, i)->to.addresses, error))
            return FALSE;
    for (guint i = 0; i < count; i++)
        if (!add_write(session, config, fwp_regions_get(regions, i)->from.written, variables,
                       error) ||
            !add_write(session, config, fwp_regions_get(regions, i)->to.written, variables, error))
            return FALSE;
    return TRUE;
}

gboolean fwp_swo_ends_start(FwpSession *session, const FwpItmConfig *config, GError **error)
{
    for (guint i = 0; i < FWP_ITM_N_COMPARATORS; i++) {
        guint32 setting = setting_of(session, config, i);

        if (setting && !fwp_comparator_turn(session, i, setting, error))
            return FALSE;
    }
    return TRUE;
}
