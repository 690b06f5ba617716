/* What the rule about uninitialised values knows, for the rest of the checker. */
#pragma once

#include "sim/check/state.h"

TR_BEGIN_C

/* The longest run of `within`, in the current core's memories, that holds `bytes` and no garbage; or empty. */
tr_span tr_uninitialised_good_around(const tr_checker *checker, tr_span within, tr_span bytes);

TR_END_C
