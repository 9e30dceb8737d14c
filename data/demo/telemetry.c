/* Seals the log with a checksum, as if to send it, and now and then prints a line. */
#include "host.h"
#include "motor.h"

#define PERIOD 50
#define PRINT_PERIOD 250
#define CRC32_POLYNOMIAL 0xEDB88320U

volatile uint32_t log_checksum;

__attribute__((noinline)) static uint32_t crc32(const volatile uint8_t *bytes, uint32_t size)
{
    uint32_t crc = UINT32_MAX;

    for (uint32_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? (crc >> 1) ^ CRC32_POLYNOMIAL : crc >> 1;
    }
    return ~crc;
}

static char *append_text(char *end, const char *text)
{
    while (*text)
        *end++ = *text++;
    *end = '\0';
    return end;
}

static char *append_number(char *end, uint32_t number)
{
    if (number >= 10)
        end = append_number(end, number / 10);
    *end++ = (char)('0' + number % 10);
    return end;
}

__attribute__((noinline)) static void print_status(uint32_t now)
{
    static const char *const state_names[] = {
        "stopped", "accelerating", "steady", "braking", "tripped",
    };
    char line[64];
    char *end = line;

    end = append_text(append_number(end, now), " ms: ");
    end = append_text(append_number(end, (uint32_t)rpm), " rpm, ");
    append_text(append_text(end, state_names[motor_state]), "\n");
    host_print(line);
}

void telemetry_task(void)
{
    for (uint32_t now = PERIOD;; now += PERIOD) {
        task_sleep_until(now);
        if (now % PRINT_PERIOD == 0)
            print_status(now);
        log_checksum = crc32((const volatile uint8_t *)motor_log, sizeof motor_log);
    }
}
