/* The empty window: the ways to begin, and the recent files. */
#pragma once

#include <adwaita.h>

#define FWP_TYPE_WELCOME (fwp_welcome_get_type())
G_DECLARE_FINAL_TYPE(FwpWelcome, fwp_welcome, FWP, WELCOME, AdwBin)
