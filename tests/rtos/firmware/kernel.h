/* Test firmware that keeps its running task where a real kernel does. It needs no host and runs for
 * ever, giving each of three tasks a fixed share of the core:
 *
 *     task    function     share
 *     sensor  sensor_task  50 %
 *     logger  logger_task  30 %
 *     idle    idle_task    20 %, spinning, and named as its kernel would name it
 *
 * Each kernel's file has that kernel's symbols and layouts, and these three functions. */
#pragma once

#include <stdint.h>

enum {
    SENSOR,
    LOGGER,
    IDLE,
    N_TASKS
};

/* Which of a multi-core kernel's slots this image fills. */
#ifndef CORE
#define CORE 0
#endif
#ifndef N_CORES
#define N_CORES 1
#endif

void kernel_create_tasks(void);
void kernel_set_running(unsigned task);
/* Runs in the tick's handler. */
void kernel_tick(void);

void copy_name(char *to, const char *from);
void spend(unsigned n_rounds);
