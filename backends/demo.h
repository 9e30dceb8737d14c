/* The shipped demo firmware. */
#pragma once

#include "backend.h"

/* The simulator's options that record it. Fails if the demo was not built. */
FwpOptions *fwp_demo_options(GError **error);
