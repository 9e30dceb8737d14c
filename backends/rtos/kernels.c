#include "kernel.h"

const FwpKernel *const fwp_kernels[] = {
    &fwp_kernel_freertos, &fwp_kernel_zephyr, &fwp_kernel_threadx,
    &fwp_kernel_rtx5,     &fwp_kernel_custom, NULL,
};
