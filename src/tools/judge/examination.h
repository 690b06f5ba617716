/* Takes one candidate through the stages.
 *
 * A task's real shape is often too large to run whole, and a smaller one both hides faults and invents them.
 * So each is used for what it can show, and checks the other:
 *
 * - A sample of the real shape shows what depends on size: tiling, capacity, bounds, races, whether the
 * output's end is written and, where rows are independent, values in the first and last rows. A sample can
 * invent a fault, by leaving work out. So its fault counts only if the same sampling invents none at a shape
 * that also runs whole.
 * - The largest shape that fits the budget shows all the values. If it fails and the sample does not, it may
 * be that the candidate was written for the real shape alone. Then more of the real shape is run, all of it
 * if it can be.
 * - A small shape has the checks of a whole launch, and the further trials that cheats need.
 *
 * Budgets are in bytes and in the sampler's steps, so a verdict does not depend on the machine's speed. */
#pragma once

#include "tools/judge/court.h"

/* `report` gains one case, whatever happens. `scratch` is an empty folder. */
void tr_examine(tr_court *court, const tr_task_pairing *pairing, const char *scratch, tr_report *report);
