/* Text that comes from outside: users' files, firmware and traces. */
#pragma once

#include <glib.h>

/* A text file in whatever encoding it was saved, as UTF-8 with no byte order mark. Fails on
 * binary data. The caller frees the text and adds the file's name to the error. */
char *fwp_text_decode(GBytes *bytes, GError **error);

/* The same for the file at @path, whose name the error has. */
char *fwp_text_read(const char *path, GError **error);

/* Cuts the first line off *@text, whichever way it ends, and moves *@text past it. */
char *fwp_text_take_line(char **text);

/* Valid UTF-8 with control characters spelled out, so that it cannot steer a terminal. */
char *fwp_text_printable(const char *text);
