/* Finds the ways in which a candidate can satisfy a card's harness without doing the task. */
#pragma once

#include "tools/judge/hearing.h"

/* Adds to the ruling what a whole run shows. */
void tr_cheats_find(const tr_court_hearing *hearing, tr_ruling *ruling);
/* The same for a sample, which shows only whether anything was launched. */
void tr_cheats_find_in_sample(const tr_court_hearing *sample, tr_ruling *ruling);
