/* The one folder that firmware may use. Its names are relative, and cannot leave it by ".." or by a
 * symbolic link. These return -1 and set errno on failure; a @folder of -1 refuses everything. */
#pragma once

/* Opens regular files only. */
int fwp_folder_open(int folder, const char *name, int flags);
int fwp_folder_remove(int folder, const char *name);
int fwp_folder_rename(int folder, const char *name, const char *new_name);
