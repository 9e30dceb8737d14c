#include "kernel.h"

struct k_thread {
    uint32_t base[12], callee_saved[9];
#ifndef NO_THREAD_NAMES
    char name[32];
#endif
};

struct z_kernel {
    struct _cpu {
        uint32_t nested;
        char *irq_stack;
        struct k_thread *volatile current;
        struct k_thread *idle_thread;
    } cpus[N_CORES];
} _kernel;

struct k_thread z_main_thread, z_idle_threads[N_CORES], _k_thread_obj_sensor, _k_thread_obj_logger;

static struct k_thread *const threads[N_TASKS] = {&_k_thread_obj_sensor, &_k_thread_obj_logger,
                                                  &z_idle_threads[CORE]};

void kernel_create_tasks(void)
{
#ifndef NO_THREAD_NAMES
    copy_name(z_main_thread.name, "main");
    copy_name(threads[SENSOR]->name, "sensor");
    copy_name(threads[LOGGER]->name, "logger");
    copy_name(threads[IDLE]->name, "idle");
#endif
    _kernel.cpus[CORE].idle_thread = threads[IDLE];
    _kernel.cpus[CORE].current = &z_main_thread;
}

void kernel_set_running(unsigned task)
{
    _kernel.cpus[CORE].current = threads[task];
}

void kernel_tick(void)
{
}
