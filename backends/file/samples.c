#include "file/samples.h"

#include "base/error.h"
#include "tables/bucket.h"

#include <glib/gi18n.h>

#define N_RECENT_SITES (1U << 18)

typedef struct {
    guint64 address;
    guint32 size;
    FwpKey frame, key;
    guint8 kind;
    guint8 is_stray; /* code outside every function */
} RecentSite;

struct FwpSamples {
    FwpRun *run;
    FwpSinkTrack *tracks[FWP_SAMPLES_MAX_CORES];
    gint64 total, n_strays;
    gint64 n_saturated, n_skipped_lines, first_skipped_line;
    guint64 first_saturated;
    RecentSite recent_sites[N_RECENT_SITES];
};

FwpSamples *fwp_samples_new(FwpRun *run)
{
    FwpSamples *samples = g_new0(FwpSamples, 1);

    samples->run = run;
    fwp_sink_set_clock(run->sink, FWP_TIMING_NONE, 0);
    return samples;
}

void fwp_samples_free(FwpSamples *samples)
{
    g_free(samples);
}

static gboolean has_symbols(const FwpRun *run)
{
    return fwp_program_images(run->program)->len > 0;
}

gboolean fwp_samples_need_symbols(const FwpTraceFile *file, const FwpRun *run, GError **error)
{
    return has_symbols(run) ||
           fwp_fail(error, FWP_ERROR_INCOMPLETE,
                    _("%s holds only addresses; give its firmware with --elf, or --symbols"),
                    file->path);
}

static gboolean is_stray(const FwpProgram *program, const FwpSite *site)
{
    if (site->kind != FWP_SITE_BUCKET)
        return site->kind == FWP_SITE_SAMPLE && !fwp_program_body_at(program, site->address);

    FwpBodyRange bodies = fwp_bucket_bodies(program, site);

    return bodies.first == bodies.end;
}

/* Neighbouring addresses get neighbouring slots, so that hot code takes few cache lines. */
static const RecentSite *find_site(FwpSamples *samples, const FwpSite *site)
{
    guint slot = ((guint)(site->address / 2) + site->frame * 0x9E3779B1U) % N_RECENT_SITES;
    RecentSite *recent = &samples->recent_sites[slot];

    if (G_UNLIKELY(recent->address != site->address || recent->size != site->size ||
                   recent->frame != site->frame || recent->kind != site->kind || !recent->key))
        *recent = (RecentSite){site->address, site->size,
                               site->frame,   fwp_sink_site(samples->run->sink, site),
                               site->kind,    is_stray(samples->run->program, site)};
    return recent;
}

void fwp_samples_add(FwpSamples *samples, guint core, gint64 time, const FwpSite *site,
                     gint64 count)
{
    const RecentSite *known = find_site(samples, site);

    if (G_UNLIKELY(!samples->tracks[core]))
        samples->tracks[core] =
            fwp_sink_add_track(samples->run->sink, &(FwpTrackInfo){.kind = FWP_TRACK_EXECUTION,
                                                                   .unit = FWP_UNIT_SAMPLES,
                                                                   .quality = FWP_QUALITY_SAMPLED,
                                                                   .core = core});
    fwp_sink_append(samples->tracks[core], (FwpRow){time, 0, known->key, count, count});
    samples->total += count;
    samples->n_strays += known->is_stray ? count : 0;
}

void fwp_samples_add_bucket(FwpSamples *samples, guint64 address, guint32 size, guint32 count,
                            guint32 most)
{
    if (count == most && samples->n_saturated++ == 0)
        samples->first_saturated = address;
    fwp_samples_add(samples, 0, 0, &(FwpSite){FWP_SITE_BUCKET, .size = size, .address = address},
                    count);
}

void fwp_samples_skip_line(FwpSamples *samples, gint64 number)
{
    if (samples->n_skipped_lines++ == 0)
        samples->first_skipped_line = number;
}

gint64 fwp_samples_total(const FwpSamples *samples)
{
    return samples->total;
}

void fwp_samples_finish(FwpSamples *samples, const FwpTraceFile *file)
{
    FwpRun *run = samples->run;

    if (samples->n_saturated) {
        g_autofree char *place = fwp_program_describe(run->program, samples->first_saturated);

        fwp_sink_set_count(run->sink, "buckets_saturated", samples->n_saturated);
        fwp_run_warn(run, "saturated",
                     _("the bucket at %s saturated, so its share is too low; sample for less time"),
                     place);
    }
    if (samples->n_skipped_lines) {
        fwp_sink_set_count(run->sink, "lines_skipped", samples->n_skipped_lines);
        fwp_run_warn(run, "lines",
                     _("line %lld of %s is no sample and was skipped; the health table counts such "
                       "lines"),
                     (long long)samples->first_skipped_line, file->path);
    }
    if (samples->n_strays > samples->total / 2)
        fwp_run_warn(run, "program",
                     has_symbols(run)
                         ? _("most samples of %s are outside every function; check that --elf is "
                             "the build that ran")
                         : _("%s holds only addresses; to name them, give --elf or --symbols"),
                     file->path);
}
