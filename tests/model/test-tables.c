/* Tables of hand-made rows on two cores, under each kind of filter. */
#include "fixture.h"

#include "tables/slice.h"

static void add_samples(FwpSink *sink, FwpSinkTrack *track, gint64 time, guint n_samples,
                        FwpSite site)
{
    for (guint i = 0; i < n_samples; i++)
        fwp_sink_append(track, (FwpRow){time + i, 0, fwp_sink_site(sink, &site), 1, 1});
}

static FwpKey add_root(FwpSink *sink, const char *name)
{
    FwpKey thread = fwp_sink_add_thread(sink, FWP_THREAD_TASK, FWP_NO_NUMBER, name);

    return fwp_sink_frame(sink, &(FwpFrame){.thread = thread});
}

static FwpSnapshot *record_samples(void)
{
    g_autoptr(Fixture) fixture =
        fixture_new("00000100 00000020 T main\n00000120 00000020 T work\n");
    FwpSink *sink = fixture->sink;
    FwpTrackInfo info = {FWP_TRACK_EXECUTION, NULL, FWP_UNIT_SAMPLES, FWP_QUALITY_SAMPLED};
    FwpSinkTrack *first = fwp_sink_add_track(sink, &info);
    FwpKey left = add_root(sink, "left"), right = add_root(sink, "right");

    info.core = 1;

    FwpSinkTrack *second = fwp_sink_add_track(sink, &info);

    fwp_sink_set_clock(sink, FWP_TIMING_TICKS, 1000);
    add_samples(sink, first, 0, 4, (FwpSite){FWP_SITE_SAMPLE, left, .address = 0x100});
    add_samples(sink, first, 10, 3, (FwpSite){FWP_SITE_SAMPLE, right, .address = 0x122});
    add_samples(sink, first, 20, 1, (FwpSite){FWP_SITE_ASLEEP});
    add_samples(sink, second, 0, 2, (FwpSite){FWP_SITE_SAMPLE, right, .address = 0x9000});
    add_samples(sink, second, 10, 10, (FwpSite){FWP_SITE_SAMPLE, right, .address = 0x124});
    fwp_sink_add_loss(sink, 0, 5, 2, "overflow", 3);
    fwp_sink_add_loss(sink, 1, 15, 2, "overflow", 4);
    return fixture_finish(fixture);
}

static void test_samples(void)
{
    g_autoptr(FwpSnapshot) snapshot = record_samples();

    assert_columns(table_csv(snapshot, "functions", NULL),
                   "function,address,size,self,self_percent,total,calls,instructions,unit",
                   "work,0x00000120,32,13,65,,,,samples\nmain,0x00000100,32,4,20,,,,samples\n"
                   "0x00009000,0x00009000,,2,10,,,,samples\n[asleep],,,1,5,,,,samples\n");
    assert_columns(table_csv(snapshot, "instructions", NULL), "address,function,count,self",
                   "0x00000100,main,,4\n0x00000122,work,,3\n0x00000124,work,,10\n0x00009000,,,2\n");
    assert_columns(table_csv(snapshot, "threads", NULL), "thread,core,self,self_percent,count",
                   "left,0,4,50,\nright,0,3,37.5,\n[unknown],0,1,12.5,\nright,1,12,100,\n");

    g_autoptr(Csv) health = table_csv(snapshot, "health", NULL);

    g_assert_cmpint(csv_integer(health, csv_row(health, "key", "losses"), "value"), ==, 2);
    g_assert_cmpint(csv_integer(health, csv_row(health, "key", "lost_overflow"), "value"), ==, 7);
    g_assert_cmpint(csv_integer(health, csv_row(health, "key", "asleep_percent"), "value"), ==, 5);
}

static void test_filters(void)
{
    g_autoptr(FwpSnapshot) snapshot = record_samples();
    FwpFilter filter = FWP_FILTER_ALL;
    g_autoptr(GError) error = NULL;

    filter.range = (FwpRange){3, 12};
    assert_columns(table_csv(snapshot, "functions", &filter), "function,self", "work,4\nmain,1\n");
    filter.core = 0;
    assert_columns(table_csv(snapshot, "trace", &filter), "time,core,source,kind,content",
                   "0.003,0,left,sample,main\n0.005,0,,loss,overflow\n0.01,0,right,sample,work\n"
                   "0.011,0,right,sample,work\n");
    filter.thread = "right";
    assert_columns(table_csv(snapshot, "calltree", &filter), "thread,path,self", "right,work,2\n");

    filter.thread = "middle";
    g_assert_null(fwp_table_build(fwp_table_types[0], snapshot, &filter, &error));
    g_assert_nonnull(strstr(error->message, "it has: left, right"));
}

static void test_blocks_and_events(void)
{
    static const guint8 steps[] = {2, 1, 4, 2, 2, 3};
    g_autoptr(Fixture) fixture = fixture_new("00000100 00000020 T main\n");
    FwpSink *sink = fixture->sink;
    FwpSinkTrack *execution =
        fwp_sink_add_track(sink, &(FwpTrackInfo){FWP_TRACK_EXECUTION, .unit = FWP_UNIT_CYCLES});
    FwpSinkTrack *misses =
        fwp_sink_add_track(sink, &(FwpTrackInfo){FWP_TRACK_EVENT, "miss", "miss"});
    FwpSite block = {FWP_SITE_NOT_TAKEN, 0, fwp_sink_bytes(sink, steps, sizeof(steps)), 8, 0x100};
    FwpKey middle = fwp_sink_site(sink, &(FwpSite){FWP_SITE_CODE, .size = 4, .address = 0x102});

    fwp_sink_append(execution, (FwpRow){0, 100, fwp_sink_site(sink, &block), 10, 60});
    fwp_sink_append(execution, (FwpRow){0, 100, middle, 0, 40});
    fwp_sink_append(misses, (FwpRow){0, 100, middle, 7, 7});

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);
    FwpFilter filter = FWP_FILTER_ALL;

    assert_columns(table_csv(snapshot, "instructions", NULL), "address,count,self,not_taken",
                   "0x00000100,10,10,\n0x00000102,10,60,\n0x00000106,10,30,10\n");
    filter.event = "miss";
    assert_columns(table_csv(snapshot, "functions", &filter), "self,instructions,unit",
                   "7,30,miss\n");

    filter = FWP_FILTER_ALL;
    filter.range.to = 50;

    g_autoptr(FwpTable) half = fwp_table_build(fwp_table_types[0], snapshot, &filter, NULL);

    g_assert_cmpint(fwp_table_quality(half), ==, FWP_QUALITY_ESTIMATED);
    assert_columns(table_csv(snapshot, "functions", &filter), "self", "50\n");
}

static void test_variables(void)
{
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    g_autoptr(GVariant) labels = g_variant_ref_sink(g_variant_new_parsed("{int64 -1: 'FAULT'}"));
    const struct {
        FwpVariable variable;
        guint64 bits[3];
    } watches[] = {
        {{"big"}, {G_MAXUINT64, 1, 2}},
        {{"state", .encoding = FWP_ENCODING_SIGNED, .labels = labels}, {4, -6, -1}},
        /* 1.5, NaN and -0.25 */
        {{"gain", .encoding = FWP_ENCODING_FLOAT},
         {0x3ff8ULL << 48, 0x7ff8ULL << 48, 0xbfd0ULL << 48}},
    };

    for (guint i = 0; i < G_N_ELEMENTS(watches); i++) {
        FwpSinkTrack *track =
            fwp_sink_add_variable(fixture->sink, &watches[i].variable, 0, FWP_QUALITY_EXACT);

        for (guint j = 0; j < 3; j++)
            fwp_sink_append_reading(track, 10 * j, 0, watches[i].bits[j]);
    }

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);
    FwpFilter filter = FWP_FILTER_ALL;

    assert_columns(
        table_csv(snapshot, "variables", NULL), "variable,count,min,max,last,label",
        "big,3,1,18446744073709551615,2,\nstate,3,-6,4,-1,FAULT\ngain,3,-0.25,1.5,-0.25,\n");
    filter.range.from = 10;
    assert_columns(table_csv(snapshot, "variables", &filter), "mean", "1.5\n-3.5\n-0.25\n");
    filter.range.to = 20;
    assert_columns(table_csv(snapshot, "values", &filter), "time,variable,value",
                   "10,big,1\n10,state,-6\n10,gain,nan\n");
    filter.range = (FwpRange){1, 5};
    assert_columns(table_csv(snapshot, "variables", &filter), "count,mean,last",
                   "0,,18446744073709551615\n0,,4\n0,,1.5\n");
}

static void test_slices_join_up(void)
{
    const guint n_rows = 2 * FWP_SLICE_ROWS + 5;
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    FwpSinkTrack *track =
        fwp_sink_add_variable(fixture->sink, &(FwpVariable){"n"}, 0, FWP_QUALITY_EXACT);

    /* Seven rows share each time, so that a slice ends among them. */
    for (guint i = 0; i < n_rows; i++)
        fwp_sink_append_reading(track, i / 7, 0, i);

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);
    g_autoptr(Csv) values = table_csv(snapshot, "values", NULL);

    g_assert_cmpuint(values->rows->len, ==, n_rows);
    for (guint i = 0; i < n_rows; i++)
        g_assert_cmpint(csv_integer(values, i, "value"), ==, i);
}

static void assert_order(GArray *order, const char *expected)
{
    g_autoptr(GString) rows = g_string_new(NULL);

    for (guint i = 0; i < order->len; i++)
        g_string_append_printf(rows, "%u", g_array_index(order, guint, i));
    g_assert_cmpstr(rows->str, ==, expected);
    g_array_unref(order);
}

static void test_order(void)
{
    g_autoptr(FwpSnapshot) snapshot = record_samples();
    g_autoptr(FwpTable) table =
        fwp_table_build(fwp_table_types[0], snapshot, &FWP_FILTER_ALL, NULL);
    guint address = fwp_table_find_column(table, "address");

    assert_order(fwp_table_order(table, NULL, address, FALSE), "1023");
    assert_order(fwp_table_order(table, NULL, address, TRUE), "2013");
    assert_order(fwp_table_order(table, "WOR", FWP_NO_INDEX, FALSE), "0");
    assert_order(fwp_table_order(table, "[a", FWP_NO_INDEX, FALSE), "3");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/tables/samples", test_samples);
    g_test_add_func("/tables/filters", test_filters);
    g_test_add_func("/tables/blocks-and-events", test_blocks_and_events);
    g_test_add_func("/tables/variables", test_variables);
    g_test_add_func("/tables/slices", test_slices_join_up);
    g_test_add_func("/tables/order", test_order);
    return g_test_run();
}
