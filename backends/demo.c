#include "demo.h"

#include "base/error.h"
#include "base/install.h"

#include <glib/gi18n.h>

FwpOptions *fwp_demo_options(GError **error)
{
    g_autofree char *firmware = fwp_install_data_path("demo/motor.elf");
    const char *const settings[][2] = {
        {"elf", firmware}, {"clock", "24MHz"},       {"watch", "rpm"},
        {"watch", "duty"}, {"watch", "motor_state"},
    };
    g_autoptr(FwpOptions) options = fwp_options_new();

    if (!g_file_test(firmware, G_FILE_TEST_EXISTS)) {
        fwp_fail(error, FWP_ERROR_FAILED,
                 _("the demo firmware %s is missing; install arm-none-eabi-gcc and build again"),
                 firmware);
        return NULL;
    }

    const FwpBackend *simulator = fwp_backend_find("sim", error);

    if (!simulator)
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (!fwp_backend_set_option(simulator, options, settings[i][0], settings[i][1], error))
            return NULL;
    }
    return g_steal_pointer(&options);
}
