#include "program/ranges.h"

GArray *fwp_ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(FwpRange));
}

void fwp_ranges_append(GArray *ranges, FwpRange range)
{
    FwpRange *last = ranges->len ? fwp_range_at(ranges, ranges->len - 1) : NULL;

    if (range.address >= range.end)
        return;
    if (last && last->end == range.address && last->value == range.value &&
        last->detail == range.detail)
        last->end = range.end;
    else
        g_array_append_val(ranges, range);
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
    const FwpRange *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

void fwp_ranges_sort(GArray *ranges)
{
    for (guint i = 1; i < ranges->len; i++) {
        if (fwp_range_at(ranges, i)->address < fwp_range_at(ranges, i - 1)->address) {
            g_array_sort(ranges, compare_addresses);
            return;
        }
    }
}

void fwp_ranges_make_disjoint(GArray *ranges)
{
    guint64 covered = 0;
    guint n_kept = 0;

    fwp_ranges_sort(ranges);
    for (guint i = 0; i < ranges->len; i++) {
        FwpRange range = *fwp_range_at(ranges, i);

        range.address = MAX(range.address, covered);
        if (range.address < range.end) {
            *fwp_range_at(ranges, n_kept++) = range;
            covered = range.end;
        }
    }
    g_array_set_size(ranges, n_kept);
}

/* The address and the end that an element begins with. */
static const guint64 *bounds_at(const GArray *ranges, gsize element_size, guint index)
{
    return (gconstpointer)(ranges->data + element_size * index);
}

guint fwp_ranges_search(const GArray *ranges, guint64 address)
{
    gsize element_size = g_array_get_element_size((GArray *)ranges);
    guint low = 0, count = ranges->len;

    if (count == 0)
        return 0;
    /* Sampled addresses are unpredictable, so this has no branch, and fetches both ways ahead. */
    while (count > 1) {
        guint half = count / 2;

        __builtin_prefetch(bounds_at(ranges, element_size, low + half / 2));
        __builtin_prefetch(bounds_at(ranges, element_size, low + half + half / 2));
        low += half * (bounds_at(ranges, element_size, low + half - 1)[1] <= address);
        count -= half;
    }
    return low + (bounds_at(ranges, element_size, low)[1] <= address);
}

gconstpointer fwp_ranges_find(const GArray *ranges, guint64 address)
{
    guint index = fwp_ranges_search(ranges, address);

    if (index == ranges->len)
        return NULL;
    const guint64 *bounds = bounds_at(ranges, g_array_get_element_size((GArray *)ranges), index);
    return bounds[0] <= address ? bounds : NULL;
}

gboolean fwp_ranges_overlap(const GArray *ranges, guint64 address, guint64 end)
{
    guint index = fwp_ranges_search(ranges, address);

    return index < ranges->len && fwp_range_at(ranges, index)->address < end;
}

void fwp_ranges_subtract(GArray *ranges, const GArray *holes)
{
    if (holes->len == 0)
        return;
    g_autoptr(GArray) whole = g_array_copy(ranges);

    g_array_set_size(ranges, 0);
    for (guint i = 0; i < whole->len; i++) {
        FwpRange rest = *fwp_range_at(whole, i);

        for (guint hole = fwp_ranges_search(holes, rest.address);
             hole < holes->len && fwp_range_at(holes, hole)->address < rest.end; hole++) {
            FwpRange before = rest;

            before.end = fwp_range_at(holes, hole)->address;
            fwp_ranges_append(ranges, before);
            rest.address = fwp_range_at(holes, hole)->end;
        }
        fwp_ranges_append(ranges, rest);
    }
}

void fwp_ranges_fill(GArray *ranges, GArray *added)
{
    fwp_ranges_subtract(added, ranges);
    g_array_append_vals(ranges, added->data, added->len);
    fwp_ranges_sort(ranges);
}
