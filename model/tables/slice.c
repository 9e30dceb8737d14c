#include "tables/slice.h"

void fwp_slice_fill(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter,
                    const GPtrArray *tracks, void (*add)(const FwpEvent *event))
{
    FwpTablePosition at = {MAX(filter->start.time, filter->range.from), 0};
    g_autoptr(FwpRows) rows = fwp_rows_new(tracks, at.time, FWP_FORWARDS);
    const FwpTrack *track = NULL;

    for (const FwpRow *row; (row = fwp_rows_next(rows, &track)) && row->time < filter->range.to;
         at.skip++) {
        if (row->time != at.time)
            at = (FwpTablePosition){row->time, 0};
        if (at.time == filter->start.time && at.skip < filter->start.skip)
            continue;
        if (fwp_table_n_rows(table) >= FWP_SLICE_ROWS) {
            fwp_table_set_next_slice(table, at);
            return;
        }
        add(&(FwpEvent){table, snapshot, filter, fwp_track_info(track), row,
                        ((guint64)at.time << 16) + at.skip});
    }
}
