/* The one driver that builds Ascend C, for operators and programs alike.
 *
 * The vendor's compiler reads a source several times: for the host with none of the card's macros, and for
 * each kind of core with that core's. So does this one, but only where the texts differ, and most sources are
 * one pass. Each pass is preprocessed, rewritten into plain C++ (rewrite.h), and compiled to assembly. g++'s
 * dump of it (dump.h) is held to the rules of device code, and says which cores each kernel needs. Those
 * facts are appended to the assembly (facts.h). With several passes, the first is the one that the linker
 * sees. Its entries only hand over to the build for the core that they find themselves on. A kernel that goes
 * through raw pointers has each build once more, for checked launches (pointer_hooks.h). One that is to be
 * profiled has a metered build too (meter/meter.h). */
#pragma once

#include "compile/rewrite.h"

TR_BEGIN_C

typedef struct tr_source_job tr_source_job;

/* Which kernels get a metered build. */
typedef enum tr_metering {
    TR_METER_SCALAR_CODE, /* where it is not known what will be profiled: those that touch single elements */
    TR_METER_ALL,
    TR_METER_NONE
} tr_metering;

struct tr_source_job {
    const char *folder; /* where the compiler runs */
    const tr_soc *soc;
    tr_core_kind only_kind;  /* TR_CORE_COUPLED, unless the build names one kind of core */
    bool is_program;         /* it may have host code; an operator's kernel has none */
    bool is_cpu_debug;       /* the vendor builds that with g++, so there is one pass and no rule holds */
    bool is_debugged;        /* no build may lose a line or a variable */
    const tr_target *target; /* a program's kernels are built for this too */
    const tr_strings *flags; /* to compile preprocessed text */
    tr_metering metering;

    /* Gives the text with these flags too. */
    tr_status (*preprocess)(tr_source_job *job, const tr_strings *flags, char **text);
    /* Optional. Sees the device's text, and may add to its end. */
    tr_status (*complete)(tr_source_job *job, const tr_source_unit *unit, tr_source_edits *edits,
                          tr_text *end);
    void *context;

    tr_text messages; /* the compiler's and the rules'; the caller frees them */
};

typedef struct tr_passes {
    char *host; /* NULL if the plain build serves the host too */
                /* NULL if the source has no Ascend C at all, and can be compiled as it is */
    char *plain;
    char *cube;       /* NULL if cube cores run that too */
    char *metered[2]; /* those two again; NULL where there is to be no such build */
    bool has_rules, has_cube_code, names_elements;
    bool has_global_structs; /* a pointer to a struct may lead to the chip's memories */
    bool may_hide_accesses;  /* unless the dump shows otherwise: see ascendc/core/hidden_access.h */

    char *warnings; /* about text that the preprocessor has left out; may be NULL */

    /* For a target's compiler */
    tr_strings macros;  /* the flags of the plain build */
    char *supplied;     /* see supplied_names.h */
    tr_strings entries; /* each one's name, with its namespaces */
} tr_passes;

/* Preprocesses and rewrites. `passes` needs tr_passes_free after a failure too. */
tr_status tr_driver_read(tr_source_job *job, tr_passes *passes);
void tr_passes_free(tr_passes *passes);
/* Appends the flags that give a target's compiler the supplied names. */
tr_status tr_passes_add_supplied(const tr_passes *passes, tr_strings *flags);

/* All that tr_driver_compile depends on, beyond the job's flags and folder. The caller frees it. */
char *tr_driver_salt(const tr_source_job *job, const tr_passes *passes);
/* Compiles into `scratch`, and appends the paths of the assembly files, which together make one object. Bad
 * code is TR_BAD_INPUT, and the job's messages say why. */
tr_status tr_driver_compile(tr_source_job *job, const tr_passes *passes, const char *scratch,
                            tr_strings *assemblies);

TR_END_C
