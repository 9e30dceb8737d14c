/* What the spy inside the program and the driver in the test agree on. */
#pragma once

#define SPY_FD 9

/* Its path of names, its text, whether it is busy, its X window, and its place in that. */
#define SPY_WIDGET "(ssbuiiii)"
#define SPY_WIDGETS "a" SPY_WIDGET
