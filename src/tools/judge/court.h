/* What a worker keeps from one candidate to the next. */
#pragma once

#include "tools/judge/interpreter.h"
#include "tools/judge/judge.h"

typedef struct tr_court {
    const tr_judge_options *options;
    unsigned threads;
    tr_interpreter python;
    char *slim_header; /* precompiled, in the cache; NULL until a binding needs it */
    /* The candidate's own. What is done for others too, such as importing PyTorch, puts the deadline off. */
    tr_limits limits;
} tr_court;
