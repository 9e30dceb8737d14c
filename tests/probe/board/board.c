#include "usbfs.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/ioctl.h>
#include <umockdev.h>

#define NODE "/dev/bus/usb/001/002"

struct Board {
    UMockdevTestbed *testbed;
    UMockdevIoctlBase *handler;
    GMutex lock;
    Usbfs usbfs;
    gconstpointer user; /* the client whose URBs those are */
};

static void free_request(gpointer data)
{
    g_object_unref(((Request *)data)->handle);
    g_free(data);
}

static int submit(Board *board, UMockdevIoctlData *argument)
{
    UMockdevIoctlData *urb =
        umockdev_ioctl_data_resolve(argument, 0, sizeof(struct usbdevfs_urb), NULL);
    g_autoptr(GObject) buffer = urb ? (GObject *)umockdev_ioctl_data_resolve(
                                          urb, G_STRUCT_OFFSET(struct usbdevfs_urb, buffer),
                                          ((struct usbdevfs_urb *)urb->data)->buffer_length, NULL)
                                    : NULL;
    int error = EFAULT;

    if (buffer)
        error = usbfs_submit(&board->usbfs, (Request){(struct usbdevfs_urb *)urb->data,
                                                      ((UMockdevIoctlData *)buffer)->data, urb});
    if (error)
        g_clear_object(&urb);
    return error;
}

static int reap(Board *board, UMockdevIoctlData *argument)
{
    Request *request = NULL;
    int error = usbfs_reap(&board->usbfs, &request);

    if (error)
        return error;

    UMockdevIoctlData *slot = umockdev_ioctl_data_resolve(argument, 0, sizeof(gpointer), NULL);

    if (slot)
        umockdev_ioctl_data_set_ptr(slot, 0, request->handle);
    g_clear_object(&slot);
    free_request(request);
    return 0;
}

static int is_other_urb(gconstpointer request, gconstpointer address)
{
    return ((UMockdevIoctlData *)((const Request *)request)->handle)->client_addr !=
           *(const gulong *)address;
}

static gboolean handle_ioctl(UMockdevIoctlBase *handler, UMockdevIoctlClient *client, Board *board)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->lock);
    gulong code = umockdev_ioctl_client_get_request(client);
    UMockdevIoctlData *argument = umockdev_ioctl_client_get_arg(client);
    int error = 0;

    if (board->user != client || code == USBDEVFS_GET_CAPABILITIES)
        usbfs_forget(&board->usbfs, free_request);
    board->user = client;
    if (code == USBDEVFS_SUBMITURB)
        error = submit(board, argument);
    else if (code == USBDEVFS_REAPURBNDELAY)
        error = reap(board, argument);
    else if (code == USBDEVFS_DISCARDURB)
        error = usbfs_discard(&board->usbfs, argument->data, is_other_urb);
    else
        error = usbfs_control(&board->usbfs, code);
    umockdev_ioctl_client_complete(client, error ? -1 : 0, error);
    return TRUE;
}

static void plug_in(Board *board)
{
    g_autoptr(GByteArray) descriptors = usbfs_descriptors(&board->usbfs);
    g_autofree char *root = umockdev_testbed_get_root_dir(board->testbed);
    g_autofree char *node = g_build_filename(root, NODE, NULL);
    g_autofree char *folder = g_path_get_dirname(node);
    g_autofree char *device = umockdev_testbed_add_device(
        board->testbed, "usb", "1-1", NULL, "busnum", "1\n", "devnum", "2\n", "speed", "480\n",
        "bConfigurationValue", "1\n", "product", BOARD_NAME, "serial", BOARD_SERIAL, NULL,
        "DEVTYPE", "usb_device", "DEVNAME", NODE, NULL);

    umockdev_testbed_set_attribute_binary(board->testbed, device, "descriptors", descriptors->data,
                                          (int)descriptors->len);
    /* Newer OpenOCDs map the node, which fails cleanly on a FIFO. */
    g_mkdir_with_parents(folder, 0700);
    g_unlink(node);
    g_assert_no_errno(mkfifo(node, 0600));
    g_signal_connect(board->handler, "handle-ioctl", G_CALLBACK(handle_ioctl), board);
    g_assert_true(umockdev_testbed_attach_ioctl(board->testbed, NODE, board->handler, NULL));
}

Board *board_new(const BoardConfig *config)
{
    Board *board = g_new0(Board, 1);

    g_setenv("LD_PRELOAD", "libumockdev-preload.so.0", TRUE);
    g_setenv("ASAN_OPTIONS", "verify_asan_link_order=0", TRUE);
    chip_init(&board->usbfs.dap.chip, config);
    board->testbed = umockdev_testbed_new();
    board->handler = umockdev_ioctl_base_new();
    plug_in(board);
    return board;
}

void board_free(Board *board)
{
    umockdev_testbed_detach_ioctl(board->testbed, NODE, NULL);
    g_object_unref(board->testbed);
    g_object_unref(board->handler);
    g_unsetenv("LD_PRELOAD");
    usbfs_forget(&board->usbfs, free_request);
    chip_clear(&board->usbfs.dap.chip);
    g_free(board);
}

void board_set_condition(Board *board, BoardCondition condition)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->lock);

    board->usbfs.dap.chip.condition = condition;
}

void board_press_reset(Board *board)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->lock);

    core_reset(board->usbfs.dap.chip.cores[0]);
}

void board_poke(Board *board, guint32 address, guint32 value)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->lock);

    g_assert_true(
        fwp_machine_write(board->usbfs.dap.chip.cores[0]->machine, address, &value, sizeof value));
}

BoardCounts board_counts(Board *board)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->lock);
    const Chip *chip = &board->usbfs.dap.chip;
    BoardCounts counts = chip->counts;

    for (guint i = 0; i < chip->n_cores; i++) {
        counts.n_changed_registers += core_count_changed_registers(chip->cores[i]);
        counts.is_halted |= chip->cores[i]->is_halted;
    }
    return counts;
}
