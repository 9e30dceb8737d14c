/* What --watch can name: the variables and the registers of the files in the entry's form. */
#pragma once

#include "picker.h"

extern const FwpChoiceSource fwp_watch_choices;
