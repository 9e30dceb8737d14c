#include "listing.h"
#include "support.h"
#include "tables/builder.h"

enum {
    FUNCTION,
    DEPTH,
    SELF,
    CALLS
};

static const FwpColumn columns[] = {
    {"function", "Function", FWP_COLUMN_TEXT},
    {"depth", "Depth", FWP_COLUMN_ORDINAL},
    {"self", "Self", FWP_COLUMN_NUMBER},
    {"calls", "Calls", FWP_COLUMN_NUMBER},
};
static const FwpTableType tree_type = {"tree", "Tree", "", columns, G_N_ELEMENTS(columns)};

/* A row's key is its number. */
static FwpListing *arrange(FwpArrangement arrangement)
{
    static const struct {
        const char *name;
        int depth, self;
    } rows[] = {
        {"main", 0, 1}, {"read", 1, 2}, {"copy", 2, 9}, {"write", 1, 7},
        {"copy", 2, 3}, {"wait", 2, 4}, {"tick", 0, 5},
    };
    g_autoptr(FwpTable) table = fwp_table_new(&tree_type);

    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        fwp_table_add_row(table, i, 0);
        fwp_table_set_text(table, FUNCTION, rows[i].name);
        fwp_table_set_integer(table, DEPTH, rows[i].depth);
        fwp_table_set_integer(table, SELF, rows[i].self);
    }
    return fwp_listing_new(table, &arrangement);
}

static void assert_order(FwpArrangement arrangement, const char *expected)
{
    g_autoptr(FwpListing) listing = arrange(arrangement);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < listing->order->len; i++) {
        g_autofree char *name = fwp_listing_text(listing, fwp_listing_row(listing, i), FUNCTION);

        g_string_append_printf(names, "%s%s", i ? " " : "", name);
    }
    g_assert_cmpstr(names->str, ==, expected);
}

static void test_sorts_siblings(void)
{
    assert_order((FwpArrangement){NULL, FWP_NO_INDEX}, "main read copy write copy wait tick");
    assert_order((FwpArrangement){NULL, SELF, TRUE}, "tick main write wait copy read copy");
}

static void test_search_keeps_callers(void)
{
    assert_order((FwpArrangement){"WAIT", FWP_NO_INDEX}, "main write wait");
    assert_order((FwpArrangement){"nothing", FWP_NO_INDEX}, "");
}

static void test_folds(void)
{
    g_autoptr(GHashTable) folded = g_hash_table_new(g_int64_hash, g_int64_equal);

    g_hash_table_add(folded, &(guint64){3});
    assert_order((FwpArrangement){NULL, FWP_NO_INDEX, FALSE, folded}, "main read copy write tick");
}

static void test_summarises_columns(void)
{
    g_autoptr(FwpListing) listing = arrange((FwpArrangement){NULL, FWP_NO_INDEX});

    g_assert_true(listing->columns[SELF].is_known);
    g_assert_cmpfloat(listing->columns[SELF].largest, ==, 9);
    g_assert_false(listing->columns[CALLS].is_known);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/listing/sorts-siblings", test_sorts_siblings);
    g_test_add_func("/listing/search-keeps-callers", test_search_keeps_callers);
    g_test_add_func("/listing/folds", test_folds);
    g_test_add_func("/listing/summarises-columns", test_summarises_columns);
    return g_test_run();
}
