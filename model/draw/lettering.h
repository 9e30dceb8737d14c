/* How every painter sets a label in type. */
#pragma once

#include "draw/drawing.h"

#include <pango/pango.h>

/* Puts @label in @layout, in the family of its context's font. Returns the y of the layout's top;
 * its x is the label's. */
int fwp_label_lay_out(const FwpLabel *label, PangoLayout *layout);
