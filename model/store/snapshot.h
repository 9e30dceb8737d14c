/* A recording as of one commit. It is immutable and counted by reference, so any thread may read
 * it, and every pointer that it returns lives as long as it does. */
#pragma once

#include "program/sources.h"
#include "store/track.h"

typedef struct FwpSnapshot FwpSnapshot;
typedef struct FwpTrack FwpTrack;

/* Half open, in ticks. */
typedef struct {
    gint64 from, to;
} FwpRange;

#define FWP_RANGE_ALL ((FwpRange){0, G_MAXINT64})

static inline gboolean fwp_range_is_all(FwpRange range)
{
    return range.from <= 0 && range.to == G_MAXINT64;
}

FwpSnapshot *fwp_snapshot_ref(FwpSnapshot *snapshot);
void fwp_snapshot_unref(FwpSnapshot *snapshot);

/* Never NULL, but empty when the recording has no ELF or symbols. */
FwpProgram *fwp_snapshot_program(const FwpSnapshot *snapshot);
/* The stored copy of the program's file number @file, or NULL. The caller frees it. */
FwpSource *fwp_snapshot_source(const FwpSnapshot *snapshot, guint file);
/* A file that the run depended on, or NULL past the last. The caller frees it and @path. */
GBytes *fwp_snapshot_input(const FwpSnapshot *snapshot, guint index, char **path);

FwpTiming fwp_snapshot_timing(const FwpSnapshot *snapshot);
double fwp_snapshot_hertz(const FwpSnapshot *snapshot); /* 0 when unknown */
gint64 fwp_snapshot_end(const FwpSnapshot *snapshot);   /* times run from 0 to here */
/* FALSE while it is being recorded, and if that was cut short. */
gboolean fwp_snapshot_is_finished(const FwpSnapshot *snapshot);
/* Rows are checked as queries read them. Fails if any so far was damaged. */
gboolean fwp_snapshot_check(const FwpSnapshot *snapshot, GError **error);

/* a{ss}, in the order in which the backend first set them. */
GVariant *fwp_snapshot_facts(const FwpSnapshot *snapshot);

/* Tracks keep their numbers in later snapshots of the same recording, and so do keys. */
guint fwp_snapshot_n_tracks(const FwpSnapshot *snapshot);
const FwpTrack *fwp_snapshot_track(const FwpSnapshot *snapshot, guint number);
const FwpTrackInfo *fwp_track_info(const FwpTrack *track);

/* Keys run from 1 to one less than these. */
guint fwp_snapshot_n_threads(const FwpSnapshot *snapshot);
guint fwp_snapshot_n_frames(const FwpSnapshot *snapshot);
guint fwp_snapshot_n_sites(const FwpSnapshot *snapshot);

/* Key 0, or one out of range, gives an all-zero entry or an empty string. A frame's parent has a
 * lower key than it. */
const FwpThread *fwp_snapshot_thread(const FwpSnapshot *snapshot, FwpKey key);
const FwpFrame *fwp_snapshot_frame(const FwpSnapshot *snapshot, FwpKey key);
const FwpSite *fwp_snapshot_site(const FwpSnapshot *snapshot, FwpKey key);
/* As the firmware wrote it, so not always UTF-8. */
const char *fwp_snapshot_string(const FwpSnapshot *snapshot, FwpKey key);
const guint8 *fwp_snapshot_bytes(const FwpSnapshot *snapshot, FwpKey key, gsize *size);
const char *fwp_snapshot_thread_name(const FwpSnapshot *snapshot, FwpKey thread);
/* Whether symbols could name anything. A trace of tasks or of named slices needs none. */
gboolean fwp_snapshot_has_addresses(const FwpSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpSnapshot, fwp_snapshot_unref)
