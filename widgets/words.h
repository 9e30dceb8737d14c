/* The model's terms as people read them. Any thread may call these. */
#pragma once

#include "store/snapshot.h"

const char *fwp_quality_words(FwpQuality quality);
/* An event's name comes back as it is. */
const char *fwp_unit_words(const char *unit);
/* With digit groups. The caller frees it. */
char *fwp_count_words(gint64 count);
/* As a time, or as ticks where the clock is unknown. The caller frees it. */
char *fwp_time_words(const FwpSnapshot *snapshot, gint64 ticks);
/* The flags of `fwprof report` for @range, or NULL with no clock. The caller frees them. */
char *fwp_range_flags(const FwpSnapshot *snapshot, FwpRange range);
/* An error or a warning, made printable and begun with a capital letter unless its first word is
 * the name of a file or of code. The caller frees it. */
char *fwp_sentence_words(const char *message);
