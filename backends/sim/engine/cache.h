/* A set-associative cache that replaces the least recently used line.
 *
 * Every line of the address space has an entry that says when it was last used. So a hit only
 * writes a time, and all searching is left to misses. */
#pragma once

#include "sim/target/target.h"

typedef struct {
    guint64 last_use;
    guint8 is_quick; /* using it takes nothing but fwp_cache_use() */
    guint8 hit_mask; /* all ones while it is held */
    guint8 is_in_shadow;
    guint8 padding[5];
} FwpCacheLine;

typedef struct {
    guint64 last_use; /* may be out of date */
    guint32 line;
} FwpShadowEntry;

typedef struct {
    FwpCacheLine *lines; /* by address >> shift */
    guint64 clock;
    guint shift;

    guint n_sets, n_ways; /* 0 for no cache */
    guint32 *ways;        /* each a line's number plus 1, or 0 */
    /* What a fully associative cache of this size would hold, as a heap; or NULL. */
    FwpShadowEntry *shadow;
    guint n_in_shadow;
} FwpCache;

typedef enum {
    FWP_CACHE_HIT,
    FWP_CACHE_CONFLICT, /* a miss that a fully associative cache would not have had */
    FWP_CACHE_OTHER_MISS,
} FwpCacheOutcome;

/* Fails unless such a cache can be simulated. */
gboolean fwp_cache_check(const FwpCacheGeometry *geometry, GError **error);
/* @geometry may be of no cache, for the lines' entries alone. */
gboolean fwp_cache_init(FwpCache *cache, const FwpCacheGeometry *geometry, gboolean tells_conflicts,
                        GError **error);
void fwp_cache_clear(FwpCache *cache);

FwpCacheOutcome fwp_cache_access(FwpCache *cache, guint32 line);

static inline void fwp_cache_use(FwpCache *cache, guint32 line)
{
    cache->lines[line].last_use = ++cache->clock;
}
