/* The backend that imports trace files. */
#pragma once

#include "backend.h"

/* Reads the file named by fwp_option_input, which the user gives as an argument, not a flag. */
extern const FwpBackend fwp_file_backend;
extern const FwpOption fwp_option_input;
