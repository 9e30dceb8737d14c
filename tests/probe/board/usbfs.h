/* The probe as Linux's usbfs shows it. Its user copies URBs to and from the program's memory. */
#pragma once

#include "dap.h"

#include <linux/usbdevice_fs.h>

typedef struct {
    struct usbdevfs_urb *urb;
    guint8 *buffer;
    gpointer handle; /* the user's */
    gint64 due;      /* on the monotonic clock */
} Request;

typedef struct {
    Dap dap;
    gint64 frame;      /* microseconds between the moments when packets move; 0 for at once */
    double busy_until; /* the probe is, with the commands so far */
    guint32 random;
    GQueue answers, waiting, done;
} Usbfs;

/* The device and configuration descriptors. The caller frees them. */
GByteArray *usbfs_descriptors(const Usbfs *usbfs);

/* These give 0 or an errno. The first is for every ioctl that carries no URB. */
int usbfs_control(Usbfs *usbfs, gulong code);
int usbfs_submit(Usbfs *usbfs, Request request);
int usbfs_discard(Usbfs *usbfs, gconstpointer urb_address, GCompareFunc is_other);
/* The caller frees the @request. */
int usbfs_reap(Usbfs *usbfs, Request **request);

/* Forgets the URBs of a program that has ended. */
void usbfs_forget(Usbfs *usbfs, GDestroyNotify free_request);
