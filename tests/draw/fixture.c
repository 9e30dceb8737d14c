#include "fixture.h"

#include <fcntl.h>
#include <unistd.h>

Fixture *fixture_new(void)
{
    static guint serial;
    g_autofree char *name = g_strdup_printf("%u.fwprof", serial++);
    Fixture *fixture = g_new0(Fixture, 1);

    fixture->path = scratch_path(name);
    fixture->fd = open(fixture->path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    g_assert_cmpint(fixture->fd, >=, 0);
    fixture->sink = fwp_sink_new(fixture->fd);
    fwp_sink_set_clock(fixture->sink, FWP_TIMING_TICKS, 1e6);
    fixture->context = (FwpLaneContext){
        .theme = fwp_printed_theme,
        .cache = fwp_load_cache_new(),
        .pool = FWP_DEFAULT_POOL,
        .deadline = G_MAXINT64,
        .is_new_view = TRUE,
    };
    return fixture;
}

void fixture_free(Fixture *fixture)
{
    g_clear_pointer(&fixture->context.snapshot, fwp_snapshot_unref);
    fwp_load_cache_free(fixture->context.cache);
    fwp_sink_free(fixture->sink);
    close(fixture->fd);
    unlink(fixture->path);
    g_free(fixture);
}

FwpSinkTrack *fixture_execution(Fixture *fixture, guint core, FwpQuality quality)
{
    const char *unit = quality == FWP_QUALITY_SAMPLED ? FWP_UNIT_SAMPLES : FWP_UNIT_CYCLES;

    return fwp_sink_add_track(fixture->sink,
                              &(FwpTrackInfo){FWP_TRACK_EXECUTION, NULL, unit, quality, core});
}

FwpSinkTrack *fixture_thread(Fixture *fixture, FwpThreadKind kind, const char *name)
{
    FwpKey thread = fwp_sink_add_thread(fixture->sink, kind, FWP_NO_NUMBER, name);

    return fwp_sink_add_track(
        fixture->sink,
        &(FwpTrackInfo){FWP_TRACK_RUNNING, .unit = FWP_UNIT_CYCLES, .thread = thread});
}

FwpSinkTrack *fixture_variable(Fixture *fixture, FwpEncoding encoding, GVariant *labels)
{
    FwpVariable variable = {"rpm", .size = 8, .encoding = encoding, .labels = labels};

    return fwp_sink_add_variable(fixture->sink, &variable, 0, FWP_QUALITY_EXACT);
}

FwpKey fixture_site(Fixture *fixture, FwpSiteKind kind, guint64 address)
{
    return fwp_sink_site(fixture->sink, &(FwpSite){kind, .size = 2, .address = address});
}

FwpCore *fixture_core(Fixture *fixture)
{
    static FwpProgram *no_program;

    if (!no_program) {
        g_autoptr(GPtrArray) images = g_ptr_array_new();
        no_program = fwp_program_new(images, NULL);
    }
    return fwp_tracker_core(
        fwp_tracker_new(fixture->sink, &(FwpTrackerConfig){no_program, FWP_UNIT_CYCLES}), 0);
}

FwpSnapshot *fixture_finish(Fixture *fixture, gint64 end)
{
    g_autoptr(GError) error = NULL;

    fwp_sink_advance(fixture->sink, end);
    fwp_sink_finish(fixture->sink, &error);
    g_assert_no_error(error);
    g_autoptr(FwpRecording) recording = fwp_recording_open(fixture->path, &error);
    g_assert_no_error(error);
    fixture->context.snapshot = fwp_recording_read(recording, &error);
    g_assert_no_error(error);
    return fixture->context.snapshot;
}

FwpFunctionId fixture_function(const Fixture *fixture, guint64 address)
{
    return fwp_function_id_at(fixture->context.snapshot, address, FALSE);
}

FwpDrawing *fixture_draw(Fixture *fixture, const FwpLaneType *type, guint track, FwpRange range,
                         int width)
{
    FwpLane lane = {type, track};

    g_assert_true(type->shows(fwp_lane_info(&lane, fixture->context.snapshot)));
    return fwp_lane_draw(&lane, &fixture->context, &(FwpViewport){range, width}, type->height);
}

guint settle(FwpScene *scene)
{
    for (guint n_batches = 0;; n_batches++) {
        g_autoptr(FwpBatch) batch = fwp_batch_new(scene);

        if (!batch)
            return n_batches;
        fwp_batch_draw(batch);
        fwp_batch_deliver(batch);
    }
}

FwpColor color_at(const FwpDrawing *drawing, int x, int y)
{
    FwpColor color = {0};

    for (guint i = 0; i < drawing->boxes->len; i++) {
        const FwpBox *box = &g_array_index(drawing->boxes, FwpBox, i);

        if (box->color.alpha > 0.2 && x >= box->area.x && x < box->area.x + box->area.width &&
            y >= box->area.y && y < box->area.y + box->area.height)
            color = box->color;
    }
    return color;
}

gboolean has_label(const FwpDrawing *drawing, const char *text)
{
    for (guint i = 0; i < drawing->labels->len; i++) {
        if (g_str_equal(g_array_index(drawing->labels, FwpLabel, i).text, text))
            return TRUE;
    }
    return FALSE;
}

const FwpSpot *spot_at(const FwpDrawing *drawing, int x, int y)
{
    const FwpSpot *spot = fwp_drawing_find_spot(drawing, &drawing->view, x, y);

    g_assert_nonnull(spot);
    return spot;
}
