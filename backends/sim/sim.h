/* The backend that runs firmware on a simulated core and records its exact profile. */
#pragma once

#include "backend.h"

extern const FwpBackend fwp_sim_backend;
