/* The instruction table. Its rows are in abi/toprope/instructions/. */
#pragma once

#include "sim/isa/effects.h"
#include "sim/soc/soc.h"
#include "toprope/kernel_abi.h"

TR_BEGIN_C

typedef enum tr_numerics {
    TR_NUMERICS_DEVICE, /* Reciprocal and Rsqrt are estimates */
    TR_NUMERICS_EXACT
} tr_numerics;

/* What an instruction sees of its core besides its operands. */
typedef struct tr_unit {
    const tr_soc *soc;
    tr_numerics numerics;
    bool streams_stores; /* the launch's tensors exceed the host's caches, so stores to GM should bypass them
                          */
    bool describes_loosely; /* an access whose bytes depend on values is listed at its widest */
    tr_span memory[TR_LOCAL_MEMORY_COUNT];
    uint64_t registers[TR_REGISTER_COUNT];
} tr_unit;

typedef struct tr_instruction_row tr_instruction_row;

/* How a kind of instruction walks its operands. Many rows share one form. */
typedef struct tr_form {
    /* Lists every byte that `execute` will touch. It may read local memory, as a gather's offsets need, but
     * only within unit->memory. */
    void (*describe)(const tr_instruction_row *row, const tr_instruction *instruction, const tr_unit *unit,
                     tr_effects *effects);
    /* Computes the values. The machine has checked what `describe` listed, so this checks nothing. */
    void (*execute)(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit);
    /* Bit i: operand i only has its elements moved, never computed with. Then executing the instruction on
     * another plane of memory, such as the checker's record of what is initialised, moves that the same way.
     */
    uint8_t moved_operands;
    /* Split cores skip the other kind's instructions, unless this is set. */
    bool runs_on_any_core;
} tr_form;

#define TR_TYPE(dtype) (1u << (dtype))
#define TR_FLOATS (TR_TYPE(TR_FLOAT16) | TR_TYPE(TR_FLOAT32))
#define TR_ANY_TYPE UINT32_MAX

/* Values of a record's mode. */
typedef struct tr_modes {
    uint8_t allowed;          /* a bit for each */
    const char *const *names; /* as Ascend C spells them, by value; NULL where every mode is allowed */
} tr_modes;

/* Types that an instruction takes on some chips. A call needs one entry of its row that fits it wholly. */
typedef struct tr_type_entry {
    uint32_t sources;  /* TR_TYPE bits for the first source, or for the destination where there is none */
    unsigned families; /* tr_family bits; 0 for all of the row's chips */
    uint32_t results;  /* TR_TYPE bits for the destination; 0 where the call's signature settles it */
    tr_modes modes;
} tr_type_entry;

#define TR_TYPES(...) ((const tr_type_entry[]){__VA_ARGS__, {0}})

/* Busy cycles per 256-byte repeat, and how many basic instructions one call stands for. */
typedef struct tr_cost {
    float cycles_16_bit, cycles_32_bit;
    uint32_t pieces;
} tr_cost;

#define TR_COST(cycles_16_bit, cycles_32_bit, pieces)                                                        \
    { (cycles_16_bit), (cycles_32_bit), (pieces) }

struct tr_instruction_row {
    const char *name; /* as Ascend C spells the call */
    tr_pipe pipe;
    const tr_type_entry *types;
    unsigned chips; /* tr_family bits */
    tr_cost cost;
    const tr_form *form;
    const void *meaning; /* of a type that the form knows */

    const char *evidence; /* see toprope/instructions/all.def; NULL for a guess */
    unsigned confirmed;   /* the families whose types the evidence gives; those of the others are guesses */
    /* TR_IN bits for the first three operands. With 0, the vector unit's lie in UB, and others anywhere. */
    uint8_t memories[3];
    bool works_apart; /* the destination may share no byte with a source, even as a whole */
};

#define TR_EVIDENCE(page, families) .evidence = (page), .confirmed = (families)
#define TR_BEFORE_950 (TR_ALL_FAMILIES & ~TR_SINCE_950)
#define TR_IN(memory) (1u << TR_MEMORY_##memory)

extern const tr_instruction_row tr_instruction_table[TR_OPCODE_COUNT];

/* What stores to global memory take in each tr_atomic mode. These rows have no form. */
extern const tr_instruction_row tr_atomic_table[TR_ATOMIC_MIN + 1];

/* What a row allows on a chip, each part narrowed by the one before. */
typedef struct tr_allowance {
    uint32_t sources; /* TR_TYPE bits: none if the chip lacks the instruction */
    uint32_t results; /* TR_TYPE bits, from that source */
    tr_modes modes;   /* from that source to that result */
} tr_allowance;

tr_allowance tr_instruction_allows(const tr_instruction_row *row, tr_family family, tr_dtype source,
                                   tr_dtype result);

static inline uint32_t tr_instruction_types_on(const tr_instruction_row *row, tr_family family) {
    return tr_instruction_allows(row, family, TR_DTYPE_NONE, TR_DTYPE_NONE).sources;
}

/* The TR_IN bits of where operand 0 or 1 may lie. */
unsigned tr_instruction_memories(const tr_instruction_row *row, unsigned operand);

/* A use of an instruction that some chips have lost. */
typedef struct tr_missing_path {
    tr_opcode opcode;
    unsigned to, from; /* TR_IN bits of its first two operands; 0 for any */
    uint32_t sources;  /* TR_TYPE bits of the second; 0 for any */
    unsigned families; /* those that lack it */
    const char *what, *instead;
} tr_missing_path;

/* NULL if the chip has that use of the record's instruction. */
const tr_missing_path *tr_instruction_missing_path(const tr_instruction *record, const tr_soc *soc);

static inline bool tr_instruction_exists(tr_opcode opcode, const tr_soc *soc) {
    return tr_instruction_table[opcode].chips & soc->architecture->family;
}

TR_END_C
