/* Builds the test firmware in a scratch folder, and records it on the simulator. */
#pragma once

#include "fixture.h"

/* Copies the sources to the scratch folder @folder. */
void copy_suite(const char *folder);
/* @flags are the compiler's, separated by spaces. Returns the recording. */
const char *record_suite(const char *folder, const char *flags);
