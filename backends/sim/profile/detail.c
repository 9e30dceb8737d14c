#include "sim/profile/detail.h"

typedef struct {
    FwpSite site;
    guint cost;
} Instruction;

struct FwpDetail {
    FwpSink *sink;
    FwpSinkTrack *track;
    GArray *waiting; /* of Instruction; only those that issue together wait together */
};

FwpDetail *fwp_detail_new(FwpSink *sink)
{
    FwpDetail *detail = g_new(FwpDetail, 1);
    FwpTrackInfo info = {FWP_TRACK_EXECUTION, FWP_EXECUTION_BY_INSTRUCTION,
                         FWP_UNIT_MODELLED_CYCLES};

    *detail = (FwpDetail){sink, fwp_sink_add_track(sink, &info),
                          g_array_new(FALSE, FALSE, sizeof(Instruction))};
    return detail;
}

void fwp_detail_free(FwpDetail *detail)
{
    g_array_unref(detail->waiting);
    g_free(detail);
}

void fwp_detail_add(FwpDetail *detail, FwpSiteKind kind, FwpKey frame, const FwpStep *step,
                    guint cost)
{
    const guint8 pair[] = {step->size, 1};
    FwpKey steps = fwp_sink_bytes(detail->sink, pair, sizeof pair);
    Instruction instruction = {{kind, frame, steps, step->size, step->address}, cost};
    guint place = detail->waiting->len;

    while (place > 0 &&
           g_array_index(detail->waiting, Instruction, place - 1).site.address > step->address)
        place--;
    g_array_insert_val(detail->waiting, place, instruction);
}

void fwp_detail_skip(FwpDetail *detail, guint32 address)
{
    for (guint i = 0; i < detail->waiting->len; i++) {
        FwpSite *site = &g_array_index(detail->waiting, Instruction, i).site;

        if (site->address == address)
            site->kind = FWP_SITE_NOT_TAKEN;
    }
}

void fwp_detail_flush(FwpDetail *detail, gint64 start, gint64 end)
{
    for (guint i = 0; i < detail->waiting->len; i++) {
        const Instruction *instruction = &g_array_index(detail->waiting, Instruction, i);
        gint64 span = i + 1 < detail->waiting->len ? instruction->cost : end - start;

        fwp_sink_append(detail->track,
                        (FwpRow){start, span, fwp_sink_site(detail->sink, &instruction->site), 1,
                                 instruction->cost});
        start += span;
    }
    g_array_set_size(detail->waiting, 0);
}
