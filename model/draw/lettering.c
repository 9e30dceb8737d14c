#include "draw/lettering.h"

int fwp_label_lay_out(const FwpLabel *label, PangoLayout *layout)
{
    PangoFontDescription *font = pango_font_description_new();
    int height;

    pango_font_description_set_absolute_size(font, (label->style & FWP_LABEL_SMALL ? 11 : 12.5) *
                                                       PANGO_SCALE);
    pango_font_description_set_weight(font, label->style & FWP_LABEL_BOLD ? PANGO_WEIGHT_BOLD
                                                                          : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    /* Titles often differ only at their ends. */
    pango_layout_set_ellipsize(layout, label->style & FWP_LABEL_SMALL ? PANGO_ELLIPSIZE_END
                                                                      : PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_width(layout, label->area.width * PANGO_SCALE);
    pango_layout_set_alignment(layout, label->style & FWP_LABEL_RIGHT      ? PANGO_ALIGN_RIGHT
                                       : label->style & FWP_LABEL_CENTERED ? PANGO_ALIGN_CENTER
                                                                           : PANGO_ALIGN_LEFT);
    pango_layout_set_text(layout, label->text, -1);
    pango_layout_get_pixel_size(layout, NULL, &height);
    return label->area.y + (label->area.height - height) / 2;
}
