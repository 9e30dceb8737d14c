/* What the window remembers from one start to the next, in fwprof/window.ini in the user's
 * configuration folder. That needs no session bus. For the GTK thread. */
#pragma once

#include <glib.h>

/* Never NULL. The caller frees the list. */
GStrv fwp_memory_get(const char *group, const char *key);
void fwp_memory_set(const char *group, const char *key, const char *const *values);

/* Paths, newest first. The caller frees the list. */
GStrv fwp_memory_recent(void);
void fwp_memory_add_recent(const char *path);
