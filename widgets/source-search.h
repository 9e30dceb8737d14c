/* A bar that finds text in a source view, in any letter case, as it is typed. */
#pragma once

#include <gtksourceview/gtksource.h>

/* @view must last as long as the bar is used. */
GtkSearchBar *fwp_source_search_new(GtkSourceView *view);
