#include "kernel.h"

typedef struct {
    uint32_t *pxTopOfStack;
    uint32_t xStateListItem[5], xEventListItem[5];
    uint32_t uxPriority;
    uint32_t *pxStack;
#if N_CORES > 1
    int32_t xTaskRunState;
    uint32_t uxTaskAttributes;
#endif
    char pcTaskName[16];
} TCB_t;

#if N_CORES > 1
TCB_t *volatile pxCurrentTCBs[N_CORES];
#define pxCurrentTCB pxCurrentTCBs[CORE]
#else
TCB_t *volatile pxCurrentTCB;
#endif
static volatile int32_t xSchedulerRunning;
static _Alignas(8) uint8_t ucHeap[1024];

static TCB_t *block_of(unsigned task)
{
    return (TCB_t *)(ucHeap + 8) + CORE * N_TASKS + task;
}

void kernel_create_tasks(void)
{
    copy_name(block_of(SENSOR)->pcTaskName, "sensor");
    copy_name(block_of(LOGGER)->pcTaskName, "logger");
    copy_name(block_of(IDLE)->pcTaskName, N_CORES == 1 ? "IDLE" : CORE ? "IDLE1" : "IDLE0");
    pxCurrentTCB = block_of(SENSOR);
}

void kernel_set_running(unsigned task)
{
    xSchedulerRunning = 1;
    pxCurrentTCB = block_of(task);
}

void kernel_tick(void)
{
}
