#include "sim/host/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int parent; /* -1 if it cannot be reached, which makes any *at() call fail */
    int error;
    const char *base;
} Place;

static Place find_place(int folder, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    const char *slash = strrchr(name, '/');
    Place place = {-1, EACCES, slash ? slash + 1 : name};

    if (folder < 0 || !parts[0] || name[0] == '/' || g_strv_contains((const char **)parts, ".."))
        return place;
    place.parent = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    for (char **part = parts; part[1] && place.parent >= 0; part++) {
        int child = openat(place.parent, **part ? *part : ".",
                           O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

        place.error = errno;
        close(place.parent);
        place.parent = child;
    }
    return place;
}

/* Closes @place and passes @result on, with the errno that explains it. */
static int finish(Place place, int result)
{
    int error = place.parent < 0 ? place.error : errno;

    if (place.parent >= 0)
        close(place.parent);
    errno = error;
    return result;
}

int fwp_folder_open(int folder, const char *name, int flags)
{
    Place place = find_place(folder, name);
    struct stat status;

    if (fstatat(place.parent, place.base, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISREG(status.st_mode)) {
        errno = EACCES;
        return finish(place, -1);
    }
    return finish(
        place, openat(place.parent, place.base, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666));
}

int fwp_folder_remove(int folder, const char *name)
{
    Place place = find_place(folder, name);

    return finish(place, unlinkat(place.parent, place.base, 0));
}

int fwp_folder_rename(int folder, const char *name, const char *new_name)
{
    Place from = find_place(folder, name), to = find_place(folder, new_name);

    return finish(to, finish(from, renameat(from.parent, from.base, to.parent, to.base)));
}
