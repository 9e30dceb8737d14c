/* Imports long traces with `fwprof report`, beside OpenCSD with a callback that only counts. */
#include "../file/stream.h"
#include "decode/opencsd.h"
#include "encoder.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static void count_element(gpointer count, guint packet, const ocsd_generic_trace_elem *element)
{
    if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
        *(gint64 *)count += element->num_instr_range;
}

static void measure(const char *elf, FwpProtocol protocol, gint64 n_wanted)
{
    g_autoptr(FwpProgram) program = load_workload(elf);
    FwpTraceUnit unit = fwp_trace_unit_default(protocol, program);
    gint64 n_in_run = 0, n_decoded = 0;
    g_autoptr(GByteArray) run = trace_workload(elf, protocol, &n_in_run);
    g_autoptr(FwpOpencsd) decoder = fwp_opencsd_new(&unit, count_element, &n_decoded, NULL);
    FILE *file = fopen(scratch_path("trace"), "wbe");
    clock_t bare = 0;

    for (gint64 n = 0; n < n_wanted; n += n_in_run) {
        clock_t start = clock();

        fwp_opencsd_feed(decoder, run->data, run->len);
        bare += clock() - start;
        g_assert_cmpuint(fwrite(run->data, run->len, 1, file), ==, 1);
    }
    fwp_opencsd_finish(decoder);
    g_assert_cmpint(fclose(file), ==, 0);

    g_autoptr(Outcome) import =
        run_fwprof("report", scratch_path("trace"), "--elf", elf, "--format", "csv");
    g_autoptr(Csv) functions = csv_parse(import->out);
    double seconds = (double)bare / CLOCKS_PER_SEC;
    struct rusage children;

    getrusage(RUSAGE_CHILDREN, &children);
    g_assert_cmpint(csv_sum(functions, "self"), ==, n_decoded);
    g_print("%-8s %12" G_GINT64_FORMAT " %10.2f %10.2f %9.2f %12ld\n", fwp_protocol_name(protocol),
            n_decoded, seconds, import->seconds / seconds, import->cpu_seconds / seconds,
            children.ru_maxrss / 1024);
}

static void bench_import(void)
{
    const char *elf = build_workload("workload.elf", "-O2", 3000);

    g_print("%-8s %12s %10s %10s %9s %12s\n", "protocol", "instructions", "OpenCSD s", "wall ratio",
            "CPU ratio", "peak MB yet");
    for (gint64 n_wanted = 10000000; n_wanted <= 50000000; n_wanted *= 5) {
        measure(elf, FWP_PROTOCOL_ETMV3, n_wanted);
        measure(elf, FWP_PROTOCOL_ETMV4, n_wanted);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/bench/coresight", bench_import);
    return g_test_run();
}
