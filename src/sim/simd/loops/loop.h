/* Machine code for a recipe, generated when it is first asked for and kept for the life of the process. */
#pragma once

#include "sim/simd/loops/recipe.h"
#include "sim/simd/read_ahead.h"

/* A loop's arguments. Any two arrays are disjoint, or start together and have elements of the same width. */
typedef struct tr_loop_frame {
    const void *arrays[TR_RECIPE_ARRAYS];
    size_t count;
    tr_read_ahead ahead;
    uint32_t constants[TR_RECIPE_CONSTANTS];
} tr_loop_frame;

typedef struct tr_loop {
    /* Gives the number of elements that it did. That is whole vectors, and ends before any that fails a
     * guard. */
    size_t (*run)(const tr_loop_frame *frame);
    unsigned turn;    /* elements */
    unsigned fetches; /* of tr_read_ahead_turn in a turn */
    unsigned effort;  /* for each of those */
    unsigned steps;   /* that it makes on a line of floats */
} tr_loop;

/* Whether it would make a quick loop for the current instruction set. None does for the portable code. */
bool tr_loop_suits(const tr_recipe *recipe);
/* For one that does. NULL if there are too many loops, or the system gives no executable memory. Any thread
 * may call it. */
const tr_loop *tr_loop_for(const tr_recipe *recipe);
