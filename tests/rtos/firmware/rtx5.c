#include "kernel.h"

typedef struct {
    uint8_t id, state, flags, attr;
    const char *name;
} osRtxThread_t;

struct {
    const char *os_id;
    uint32_t version, kernel[2];
    int32_t tick_irqn;
    struct {
        struct {
            osRtxThread_t *volatile curr, *next;
        } run;
        uint32_t ready[3];
        osRtxThread_t *idle;
    } thread;
} osRtxInfo;

static osRtxThread_t threads[N_TASKS];

/* The idle thread has no name unless the application gives it one. */
void kernel_create_tasks(void)
{
    threads[SENSOR].name = "sensor";
    threads[LOGGER].name = "logger";
    osRtxInfo.thread.idle = &threads[IDLE];
}

void kernel_set_running(unsigned task)
{
    osRtxInfo.thread.run.curr = &threads[task];
}

void kernel_tick(void)
{
}
