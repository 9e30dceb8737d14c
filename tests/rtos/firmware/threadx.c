#include "kernel.h"

typedef struct TX_THREAD_STRUCT {
    uint32_t tx_thread_id, tx_thread_run_count;
    void *tx_thread_stack_ptr, *tx_thread_stack_start, *tx_thread_stack_end;
    uint32_t tx_thread_stack_size, tx_thread_time_slice, tx_thread_new_time_slice;
    struct TX_THREAD_STRUCT *tx_thread_ready_next, *tx_thread_ready_previous;
    const char *tx_thread_name;
} TX_THREAD;

TX_THREAD *volatile _tx_thread_current_ptr;
volatile uint32_t _tx_thread_system_state = 0xF0F0F0F0;

static TX_THREAD threads[IDLE];

/* One name is constant, and one is in RAM. */
void kernel_create_tasks(void)
{
    static char name[8];

    copy_name(name, "logger");
    threads[SENSOR].tx_thread_name = "sensor";
    threads[LOGGER].tx_thread_name = name;
}

void kernel_set_running(unsigned task)
{
    _tx_thread_system_state = 0;
    _tx_thread_current_ptr = task == IDLE ? 0 : &threads[task];
}

void kernel_tick(void)
{
}
