#include "pid.h"

#include "arithmetic.h"
#include "plant.h"

#define GAIN_SCALE 4096
#define RETUNE_DISTANCE 500
#define TRIAL_STEPS 32

/* How far a rough model of the motor strays from a step of @size under @gain. */
static int32_t try_gain(int32_t gain, int32_t size)
{
    int32_t speed = 0;
    int32_t cost = 0;

    for (int step = 0; step < TRIAL_STEPS; step++) {
        int32_t duty = clamp((size - speed) * gain / GAIN_SCALE, 0, DUTY_MAX);

        speed += (duty * 4 - speed) / 16;
        cost += magnitude(size - speed) + duty * duty / 256;
    }
    return cost;
}

/* Rare and slow: it hardly shows in the totals, but sets the worst case of pid_step(). */
__attribute__((noinline)) static void pid_retune(Pid *pid, int32_t setpoint)
{
    int32_t best_cost = INT32_MAX;

    for (int32_t gain = 2048; gain <= 6144; gain += 1024) {
        int32_t cost = try_gain(gain, setpoint / 8);

        if (cost < best_cost) {
            best_cost = cost;
            pid->proportional_gain = gain;
        }
    }
    pid->integral_gain = pid->proportional_gain / 24;
    pid->derivative_gain = pid->proportional_gain / 2;
    pid->tuned_for = setpoint;
}

int32_t pid_step(Pid *pid, int32_t setpoint, int32_t measured)
{
    int32_t error = setpoint - measured;

    if (pid->proportional_gain == 0 || magnitude(setpoint - pid->tuned_for) > RETUNE_DISTANCE)
        pid_retune(pid, setpoint);

    pid->integral = clamp(pid->integral + error * pid->integral_gain, 0, DUTY_MAX * GAIN_SCALE);

    int32_t output = error * pid->proportional_gain + pid->integral;

    output += (error - pid->last_error) * pid->derivative_gain;
    pid->last_error = error;
    return clamp(output / GAIN_SCALE, 0, DUTY_MAX);
}
