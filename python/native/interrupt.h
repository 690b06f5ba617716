/* Python acts on Ctrl-C only between bytecodes, so by itself it would wait for a kernel that never ends. */
#pragma once

#include <stdbool.h>

/* Before a call, with the GIL held. Where Ctrl-C raises KeyboardInterrupt, has it end the launch first.
 * False with an exception set. */
bool tr_python_hook_interrupt(void);
