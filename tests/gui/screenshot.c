/* Retakes docs/screenshot.png from the demo. */
#include "driver.h"

int main(int argc, char **argv)
{
    gui_test_init(&argc, &argv);
    scratch_file("home/config/gtk-4.0/settings.ini",
                 "[Settings]\ngtk-font-name=Cantarell 11\ngtk-decoration-layout=:close\n", -1);

    Gui *gui = gui_start("demo");

    gui_wait(gui, "functions", "pid_step");
    gui_wait_idle(gui);
    gui_click(gui, "functions", "pid_step");
    gui_wait(gui, "source", "pid.c");
    gui_wait(gui, "GtkSourceView", "?*");
    gui_wait_idle(gui);
    gui_screenshot(gui, source_path("docs/screenshot.png"));
    gui_quit(gui);
    return 0;
}
