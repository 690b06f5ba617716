/* Checks a launch on every thread, with a checker for each block.
 *
 * Most kernels' blocks have nothing to do with each other, and most launches have no error. So the launch is
 * first made as an attempt (sim/machine/attempt.h), in which each block is checked as if it were alone. That
 * verdict stands if no block has touched a byte that another has written (footprint.h), the outputs are
 * whole, and the only findings are warnings that depend on nothing but their own block. Otherwise global
 * memory is put back as it was (image.h, journal.h), and one checker follows the launch from the start on one
 * thread. A block that does just what a sound one did needs no checker (precedents.h).
 *
 * For a kernel that does little but move data, the image costs more than the launch. So a dry attempt comes
 * first, which needs none. If that stands, an unchecked launch computes the values.
 *
 * Whether an attempt stands does not depend on the threads. Until two blocks conflict, each does what it
 * would do alone, so if they conflict in one order they do in all. */
#pragma once

#include "sim/check/check.h"

TR_BEGIN_C

/* Whether the kernel can be run twice, and the launch's subscribers all take a summary. */
bool tr_check_suits_blocks(const tr_launch *launch);
/* Makes the launch, and gives what tr_machine_launch would in `status`. False if it has been undone. */
bool tr_check_by_blocks(const tr_launch *launch, tr_check_options options, tr_findings *findings,
                        tr_status *status);

TR_END_C
