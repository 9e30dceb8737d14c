#include "probe/lock-check.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#define N_JUDGED 2048
#define NEIGHBOURHOOD 8 /* bytes */
#define MANY_HITS 32    /* that make a missing neighbour no accident */
#define LEAST_LONELY 2  /* since one address alone is just an empty loop */

struct FwpLockCheck {
    FwpRun *run;
    guint count;
    guint32 addresses[N_JUDGED];
};

FwpLockCheck *fwp_lock_check_new(FwpRun *run)
{
    FwpLockCheck *check = g_new0(FwpLockCheck, 1);

    check->run = run;
    return check;
}

void fwp_lock_check_free(FwpLockCheck *check)
{
    g_free(check);
}

void fwp_warn_of_lock(FwpRun *run)
{
    fwp_run_warn(run, "locked_sampling",
                 _("sampling seems locked to a periodic task, so shares may be wrong; record again "
                   "at another speed and compare"));
}

static int compare_addresses(const void *left, const void *right)
{
    guint32 a = *(const guint32 *)left, b = *(const guint32 *)right;

    return (a > b) - (a < b);
}

static gboolean seems_locked(guint32 *addresses)
{
    guint n_lonely = 0, n_hits = 0, most_hits = 0;

    qsort(addresses, N_JUDGED, sizeof *addresses, compare_addresses);
    for (guint first = 0, end = 0; first < N_JUDGED; first = end) {
        while (end < N_JUDGED && addresses[end] == addresses[first])
            end++;
        if (end - first >= MANY_HITS &&
            (first == 0 || addresses[first] - addresses[first - 1] > NEIGHBOURHOOD) &&
            (end == N_JUDGED || addresses[end] - addresses[first] > NEIGHBOURHOOD)) {
            n_lonely++;
            n_hits += end - first;
            most_hits = MAX(most_hits, end - first);
        }
    }
    return n_lonely >= LEAST_LONELY && 2 * (n_hits - most_hits) >= N_JUDGED - most_hits;
}

void fwp_lock_check_add(FwpLockCheck *check, guint32 address)
{
    if (check->count == N_JUDGED)
        return;
    check->addresses[check->count++] = address;
    if (check->count == N_JUDGED && seems_locked(check->addresses))
        fwp_warn_of_lock(check->run);
}
