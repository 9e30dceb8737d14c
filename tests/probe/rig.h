/* What the probe tests share. A link is "cmsis-dap" or "openocd". */
#pragma once

#include "board.h"
#include "support.h"

#define DEMO built_path("data/demo/motor-standalone.elf")
#define RECORDING scratch_path("probe.fwprof")
#define STOCK_CONFIGURATION "--config", "interface/cmsis-dap.cfg", "--config", "target/stm32f4x.cfg"
/* More than any host manages, so that its speed does not decide how often variables are read. */
#define FULL_POLLING "--poll-rate", "1M"

/* Registers @test as /LINK/@name for each link, which is its data. */
void add_for_both_links(const char *name, GTestDataFunc test);

/* "fwprof record" to RECORDING. OpenOCD gets the stock files unless the @flags name others. */
Outcome *record_argv(const char *link, const char *elf, const char *const *flags);
#define record(link, elf, ...) record_argv(link, elf, ARGV(__VA_ARGS__))

/* The same, but until @board has given @n_samples, however slow the machine is. It must succeed. */
void record_samples(Board *board, guint n_samples, const char *link, const char *elf,
                    const char *const *flags);

/* The same, but it leaves the recording running. */
GSubprocess *start_recording(Board *board, guint n_samples, const char *link, const char *elf,
                             const char *const *flags);
/* Until @board has counted this many more. The @process, which may be NULL, must not end. */
void await_samples(Board *board, GSubprocess *process, guint64 count);
void await_refusals(Board *board, GSubprocess *process, guint64 count);
/* The recording must end well. Frees @process. */
void await_recording(GSubprocess *process);

/* A row of RECORDING's health table, or "". It lasts until the program ends. */
const char *health(const char *key);
double health_number(const char *key);
/* The self_percent of the row with @name in @column. */
double share_of(const Csv *table, const char *column, const char *name);

void assert_undisturbed(Board *board);
