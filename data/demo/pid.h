/* The speed controller. Its gains follow the speed that it is asked for. */
#pragma once

#include <stdint.h>

typedef struct {
    int32_t proportional_gain, integral_gain, derivative_gain; /* times 4096 */
    int32_t integral, last_error;
    int32_t tuned_for; /* the setpoint that the gains suit */
} Pid;

/* Gives the duty cycle for the next millisecond. */
int32_t pid_step(Pid *pid, int32_t setpoint, int32_t measured);
