/* The files and functions of coverage that has no addresses. */
#include "program/coverage-image.h"
#include "program/loader.h"

GVariant *fwp_coverage_image_open(GBytes *bytes)
{
    return g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(FWP_COVERAGE_IMAGE), bytes, FALSE));
}

void fwp_load_coverage(FwpLoader *loader, GBytes *bytes)
{
    g_autoptr(GVariant) image = fwp_coverage_image_open(bytes);
    g_autoptr(GVariantIter) files = NULL;
    GVariantIter *functions = NULL;
    const char *path = NULL, *name = NULL;
    guint line = 0;

    g_variant_get_child(image, 0, "a*", &files);
    while (g_variant_iter_loop(files, "(&sa***)", &path, &functions, NULL, NULL)) {
        guint file = fwp_loader_add_file(loader, path, NULL);

        while (g_variant_iter_loop(functions, "(&suxxbb)", &name, &line, NULL, NULL, NULL, NULL))
            fwp_loader_add_function(loader, name, file, line);
    }
}
