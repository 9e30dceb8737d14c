#include "plant.h"

#include "arithmetic.h"

#define SUPPLY_MILLIVOLTS 24000
#define MILLIVOLTS_PER_RPM 6
#define WINDING_OHMS 2
#define SPEED_SCALE 256

static struct {
    int32_t duty, load, milliamps;
    int32_t speed; /* in rpm, times SPEED_SCALE */
} plant;

void plant_set_duty(int32_t duty)
{
    plant.duty = duty;
}

void plant_set_load(int32_t milliamps)
{
    plant.load = milliamps;
}

void plant_step(void)
{
    int32_t shaft_rpm = plant.speed / SPEED_SCALE;
    int32_t drive = plant.duty * SUPPLY_MILLIVOLTS / DUTY_MAX;
    int32_t friction = shaft_rpm / 8;

    plant.milliamps = (drive - shaft_rpm * MILLIVOLTS_PER_RPM) / WINDING_OHMS;
    plant.speed += (plant.milliamps - plant.load - friction) * 3 / 2;
    plant.speed = clamp(plant.speed, 0, 5000 * SPEED_SCALE);
}

static inline int32_t noise(void)
{
    static uint32_t state = 2463534242U;

    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (int32_t)(state % 64) - 32;
}

int16_t plant_read_rpm(void)
{
    return (int16_t)(plant.speed / SPEED_SCALE + noise());
}

int16_t plant_read_milliamps(void)
{
    return (int16_t)plant.milliamps;
}
