#include "sim/isa/copy/atomic.h"

#include "base/fork.h"
#include "sim/isa/vector/span.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void tr_isa_atomics_lock(void) {
    pthread_mutex_lock(&lock);
}

void tr_isa_atomics_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void reset_lock(void) {
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void survive_fork(void) {
    tr_at_fork(NULL, NULL, reset_lock);
}

void tr_isa_store_atomically(tr_atomic kind, tr_dtype dtype, uint8_t *destination, const uint8_t *source,
                             size_t bytes) {
    tr_opcode opcode = kind == TR_ATOMIC_ADD ? TR_OP_ADD : kind == TR_ATOMIC_MAX ? TR_OP_MAX : TR_OP_MIN;
    tr_isa_atomics_lock();
    tr_span_compute(&(tr_elements){destination, destination, source,
                                   .count = bytes / tr_dtype_bytes(dtype, 1), .opcode = opcode,
                                   .dtype = dtype, .out_dtype = dtype});
    tr_isa_atomics_unlock();
}
