/* How a program's usbfs calls reach the board: a datagram each way on the socket $BOARD_SOCKET. */
#pragma once

#include <linux/usbdevice_fs.h>

#define RELAY_SOCKET "BOARD_SOCKET"

/* An answer also brings back one URB that is done, if there is one. */
typedef struct {
    unsigned long code;
    int error;
    struct usbdevfs_urb *address; /* in the program, or NULL */
    unsigned char buffer[1024];
    struct usbdevfs_urb urb;
} RelayMessage;
