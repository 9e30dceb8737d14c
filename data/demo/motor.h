/* The three tasks, and what they share. */
#pragma once

#include "scheduler.h"

#define LOG_LENGTH 256

typedef enum {
    MOTOR_STOPPED,
    MOTOR_ACCELERATING,
    MOTOR_STEADY,
    MOTOR_BRAKING,
    MOTOR_TRIPPED,
} MotorState;

typedef struct {
    int16_t rpm, milliamps;
} LogEntry;

extern volatile MotorState motor_state;
extern volatile int32_t setpoint, rpm, duty;
/* One entry for each tick, at the tick's number modulo the length. */
extern volatile LogEntry motor_log[LOG_LENGTH];

extern Task control;

void control_task(void);
void supervisor_task(void);
void telemetry_task(void);
