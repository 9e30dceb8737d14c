/* The console and the exit that a simulator or a debugger serves by semihosting.
 *
 * With no such host a semihosting call faults or halts the core, so a STANDALONE build makes
 * none: these do nothing, and the firmware runs for ever. */
#pragma once

#include <stdbool.h>

void host_print(const char *text);
void host_exit(bool success);
