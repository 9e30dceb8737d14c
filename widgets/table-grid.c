#include "table-grid.h"

#include "positions.h"
#include "table-cell.h"

#include <glib/gi18n.h>

#define CELL_PADDING 14
#define SORT_ARROW_WIDTH 16
#define SHORT_TEXT 12  /* characters; a column of no more takes no spare room */
#define WIDEST_TEXT 28 /* characters; a text column may still grow into spare room */

typedef struct {
    FwpTableGrid *grid;
    guint index;
    GtkColumnViewColumn *view; /* NULL when it is never shown */
    int fitted_width;
} Column;

struct _FwpTableGrid {
    AdwBin parent;
    const FwpTableType *type;
    Column *columns;
    GtkColumnView *view;
    GtkSingleSelection *selection;
    FwpPositions *positions;
    GHashTable *bound_items; /* a set of GtkListItem */
    FwpListing *listing;
    guint64 selected_key;
    gboolean has_selected_key, is_updating;
    guint compared_column;
};

G_DEFINE_FINAL_TYPE(FwpTableGrid, fwp_table_grid, ADW_TYPE_BIN)

static guint sorted_signal, picked_signal, activated_signal;

static void show_item(FwpTableGrid *grid, GtkListItem *item)
{
    if (grid->listing)
        fwp_table_cell_widget_show(FWP_TABLE_CELL(gtk_list_item_get_child(item)), grid->listing,
                                   gtk_list_item_get_position(item));
}

static void on_setup(Column *column, GtkListItem *item)
{
    gtk_list_item_set_child(item, fwp_table_cell_widget_new(column->grid->type, column->index));
}

static void on_bind(FwpTableGrid *grid, GtkListItem *item)
{
    g_hash_table_add(grid->bound_items, item);
    show_item(grid, item);
}

static void on_unbind(FwpTableGrid *grid, GtkListItem *item)
{
    g_hash_table_remove(grid->bound_items, item);
}

/* GTK 4.8 does not tell which column sorts, so each column's sorter only notes that it was asked.
 * Its answer makes the first click put text in order, and the largest amounts on top. */
static int note_comparison(gconstpointer a, gconstpointer b, gpointer data)
{
    Column *column = data;
    FwpColumnType type = column->grid->type->columns[column->index].type;

    column->grid->compared_column = column->index;
    return type == FWP_COLUMN_NUMBER || type == FWP_COLUMN_PERCENT || type == FWP_COLUMN_DURATION
               ? 1
               : -1;
}

void fwp_table_grid_get_sort(FwpTableGrid *grid, FwpArrangement *arrangement)
{
    grid->compared_column = FWP_NO_INDEX;
    arrangement->is_descending = gtk_sorter_compare(gtk_column_view_get_sorter(grid->view), grid,
                                                    grid->view) == GTK_ORDERING_LARGER;
    arrangement->sort_column = grid->compared_column;
}

static void on_sorter_changed(FwpTableGrid *grid)
{
    g_signal_emit(grid, sorted_signal, 0);
}

static guint selected_row(FwpTableGrid *grid)
{
    return fwp_listing_row(grid->listing, gtk_single_selection_get_selected(grid->selection));
}

static void note_selection(FwpTableGrid *grid)
{
    guint row = selected_row(grid);

    grid->has_selected_key = row != FWP_NO_INDEX;
    if (grid->has_selected_key)
        grid->selected_key = fwp_table_row_key(grid->listing->table, row);
}

static void on_selected(FwpTableGrid *grid)
{
    if (grid->is_updating || !grid->listing)
        return;
    note_selection(grid);
    if (grid->has_selected_key)
        g_signal_emit(grid, picked_signal, 0, selected_row(grid));
}

static void on_activate(FwpTableGrid *grid, guint position)
{
    g_signal_emit(grid, activated_signal, 0, fwp_listing_row(grid->listing, position));
}

static int text_width(FwpTableGrid *grid, const char *text)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(grid->view), text);
    int width = 0;

    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

/* Columns only ever grow, so that live data does not make them shiver. */
static void fit_column(FwpTableGrid *grid, Column *column)
{
    const FwpColumn *about = &grid->type->columns[column->index];
    const FwpColumnSummary *summary = &grid->listing->columns[column->index];
    gboolean says_little =
        g_strv_contains((const char *[]){"unit", "core", "channel", NULL}, about->id);
    gboolean is_visible = says_little ? summary->is_varied : summary->is_known;
    int cells = text_width(grid, "0") * MIN(summary->n_characters, WIDEST_TEXT) +
                fwp_column_extra_width(grid->type, column->index);
    int title = text_width(grid, _(about->title)) + SORT_ARROW_WIDTH;
    int width = MAX(cells, title) + CELL_PADDING;

    gtk_column_view_column_set_visible(column->view, is_visible);
    gtk_column_view_column_set_expand(
        column->view, is_visible && fwp_column_is_text(about) &&
                          (summary->n_characters > SHORT_TEXT || column->index == 0));
    if (width > column->fitted_width) {
        column->fitted_width = width;
        gtk_column_view_column_set_fixed_width(column->view, width);
    }
}

static guint find_selected_key(FwpTableGrid *grid)
{
    for (guint i = 0; grid->has_selected_key && i < grid->listing->order->len; i++) {
        if (fwp_table_row_key(grid->listing->table, fwp_listing_row(grid->listing, i)) ==
            grid->selected_key)
            return i;
    }
    return GTK_INVALID_LIST_POSITION;
}

static void select_quietly(FwpTableGrid *grid, guint position)
{
    grid->is_updating = TRUE;
    gtk_single_selection_set_selected(grid->selection, position);
    grid->is_updating = FALSE;
}

void fwp_table_grid_set_listing(FwpTableGrid *grid, FwpListing *listing)
{
    GHashTableIter items;
    gpointer item = NULL;

    select_quietly(grid, GTK_INVALID_LIST_POSITION);
    g_clear_pointer(&grid->listing, fwp_listing_unref);
    grid->listing = listing ? fwp_listing_ref(listing) : NULL;
    grid->has_selected_key = grid->has_selected_key && listing;
    for (guint i = 0; i < grid->type->n_columns; i++) {
        if (!listing)
            grid->columns[i].fitted_width = 0;
        else if (grid->columns[i].view && fwp_table_n_rows(listing->table))
            fit_column(grid, &grid->columns[i]);
    }
    fwp_positions_set_length(grid->positions, listing ? listing->order->len : 0);
    g_hash_table_iter_init(&items, grid->bound_items);
    while (g_hash_table_iter_next(&items, &item, NULL))
        show_item(grid, item);
    select_quietly(grid, find_selected_key(grid));
}

FwpListing *fwp_table_grid_listing(FwpTableGrid *grid)
{
    return grid->listing;
}

void fwp_table_grid_scroll_to(FwpTableGrid *grid, guint position)
{
    GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(grid->view));

    while (child && !GTK_IS_LIST_VIEW(child))
        child = gtk_widget_get_next_sibling(child);
    if (child && grid->listing && position < grid->listing->order->len)
        gtk_widget_activate_action(child, "list.scroll-to-item", "u", position);
}

static guint find_function(const FwpListing *listing, FwpFunctionId function)
{
    for (guint i = 0; function && i < listing->order->len; i++) {
        if (fwp_table_row_function(listing->table, fwp_listing_row(listing, i)) == function)
            return i;
    }
    return GTK_INVALID_LIST_POSITION;
}

void fwp_table_grid_select_function(FwpTableGrid *grid, FwpFunctionId function, gboolean scroll)
{
    if (!grid->listing)
        return;

    guint row = selected_row(grid);
    FwpFunctionId selected =
        row == FWP_NO_INDEX ? 0 : fwp_table_row_function(grid->listing->table, row);

    if (selected == function || (row != FWP_NO_INDEX && !selected))
        return;

    guint position = find_function(grid->listing, function);

    select_quietly(grid, position);
    note_selection(grid);
    if (scroll)
        fwp_table_grid_scroll_to(grid, position);
}

static void add_column(FwpTableGrid *grid, guint index)
{
    const FwpColumn *about = &grid->type->columns[index];
    Column *column = &grid->columns[index];
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_autoptr(GtkSorter) sorter = GTK_SORTER(gtk_custom_sorter_new(note_comparison, column, NULL));
    g_autoptr(GtkColumnViewColumn) view = gtk_column_view_column_new(_(about->title), factory);

    *column = (Column){grid, index, view};
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), column);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), grid);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(on_unbind), grid);
    gtk_column_view_column_set_sorter(view, sorter);
    gtk_column_view_column_set_resizable(view, TRUE);

    gtk_column_view_append_column(grid->view, view);

    /* A title stands over its numbers, with the sort arrow on its left. GTK has no call for that.
     */
    GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(grid->view));
    GtkWidget *title = gtk_widget_get_first_child(gtk_widget_get_last_child(header));

    if (!fwp_column_is_text(about))
        gtk_widget_set_direction(title, GTK_TEXT_DIR_RTL);
}

/* Columns stand in this order, so that a narrow pane shows what matters most. */
typedef enum {
    RANK_FUNCTION,
    RANK_NAME,
    RANK_SHARE,
    RANK_AMOUNT,
    RANK_PLACE,
    N_RANKS,
} Rank;

static Rank rank_column(const FwpTableType *type, guint index)
{
    static const char *const places[] = {"file", "line", "address", "size", "number", "unit", NULL};
    static const char *const answers[] = {"line", "extra", NULL};
    const char *id = type->columns[index].id;
    gboolean is_explanation = g_str_equal(type->id, "slow");

    if (fwp_column_is_name(&type->columns[index]))
        return RANK_FUNCTION;
    if (index == 0)
        return RANK_NAME;
    if (type->columns[index].type == FWP_COLUMN_PERCENT ||
        (is_explanation && g_strv_contains(answers, id)))
        return RANK_SHARE;
    return g_strv_contains(places, id) ? RANK_PLACE : RANK_AMOUNT;
}

static void dispose(GObject *object)
{
    /* Cells unbind as they go, so the rest must outlive them. */
    adw_bin_set_child(ADW_BIN(object), NULL);
    G_OBJECT_CLASS(fwp_table_grid_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    FwpTableGrid *grid = FWP_TABLE_GRID(object);

    g_clear_pointer(&grid->listing, fwp_listing_unref);
    g_hash_table_unref(grid->bound_items);
    g_free(grid->columns);
    G_OBJECT_CLASS(fwp_table_grid_parent_class)->finalize(object);
}

static guint new_signal(const char *name, guint n_parameters)
{
    return g_signal_new(name, FWP_TYPE_TABLE_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                        G_TYPE_NONE, n_parameters, G_TYPE_UINT);
}

static void fwp_table_grid_class_init(FwpTableGridClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    sorted_signal = new_signal("sorted", 0);
    picked_signal = new_signal("picked", 1);
    activated_signal = new_signal("activated", 1);
}

static void fwp_table_grid_init(FwpTableGrid *grid)
{
    grid->bound_items = g_hash_table_new(NULL, NULL);
    grid->positions = fwp_positions_new();
    grid->selection = gtk_single_selection_new(G_LIST_MODEL(grid->positions));
    gtk_single_selection_set_autoselect(grid->selection, FALSE);
    gtk_single_selection_set_can_unselect(grid->selection, TRUE);
    grid->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(grid->selection)));
    gtk_column_view_set_reorderable(grid->view, FALSE);
    gtk_widget_add_css_class(GTK_WIDGET(grid->view), "data-table");
    adw_bin_set_child(ADW_BIN(grid), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", grid->view,
                                                  "overlay-scrolling", FALSE, NULL));

    g_signal_connect_object(grid->selection, "notify::selected", G_CALLBACK(on_selected), grid,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_column_view_get_sorter(grid->view), "changed",
                            G_CALLBACK(on_sorter_changed), grid, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(grid->view, "activate", G_CALLBACK(on_activate), grid);
}

GtkWidget *fwp_table_grid_new(const FwpTableType *type, const char *const *hidden_ids)
{
    FwpTableGrid *grid = g_object_new(FWP_TYPE_TABLE_GRID, NULL);

    grid->type = type;
    grid->columns = g_new0(Column, type->n_columns);
    for (Rank rank = 0; rank < N_RANKS; rank++) {
        for (guint i = 0; i < type->n_columns; i++) {
            if (rank_column(type, i) == rank &&
                !(hidden_ids && g_strv_contains(hidden_ids, type->columns[i].id)))
                add_column(grid, i);
        }
    }
    return GTK_WIDGET(grid);
}
