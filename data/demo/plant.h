/* A model of a 24 V brushed motor, its load and its sensors, standing in for the hardware. */
#pragma once

#include <stdint.h>

#define DUTY_MAX 1000

void plant_set_duty(int32_t duty);
void plant_set_load(int32_t milliamps);
/* Lets one millisecond pass. */
void plant_step(void);

/* Each reading of the speed has noise of its own. */
int16_t plant_read_rpm(void);
int16_t plant_read_milliamps(void);
