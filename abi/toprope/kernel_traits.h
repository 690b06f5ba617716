/* How a launch learns which cores a kernel needs, and which of its builds to run.
 *
 * Toprope's compile driver follows each entry through all that it calls, and leaves a table of facts in the
 * object. A kernel that another compiler built, as in run mode "cpu", has none. For that one there is only
 * what its whole source file says about itself when it is loaded. */
#pragma once

#include "toprope/meter.h"

TR_BEGIN_C

/* `unit` is an address particular to the source file. It calls something that needs this kind of launch. */
TR_NO_THROW void tr_kernel_note_use(const void *unit, tr_launch_kind kind);
/* The function `entry` declares its kind, for one tiling key or by default. */
TR_NO_THROW void tr_kernel_note_task_type(const void *unit, const char *entry, bool has_key, uint64_t key,
                                          tr_launch_kind kind);

/* `uses` has a bit for each tr_launch_kind that some call needs. */
static inline tr_launch_kind tr_kind_for_uses(unsigned uses) {
    if (uses & 1u << TR_LAUNCH_MIXED_1_2 || (uses & 1u << TR_LAUNCH_CUBE && uses & 1u << TR_LAUNCH_VECTOR))
        return TR_LAUNCH_MIXED_1_2;
    return uses & 1u << TR_LAUNCH_CUBE ? TR_LAUNCH_CUBE : TR_LAUNCH_VECTOR;
}

/* Local variables whose constant values the driver reads: see src/compile/dump.h. */
#define TR_NOTE_ROLE toprope_role             /* a tr_role */
#define TR_NOTE_USES toprope_uses             /* the tr_launch_kind that this call needs */
#define TR_NOTE_TASK toprope_task             /* the one that is declared */
#define TR_NOTE_KEY toprope_task_key          /* a tiling key */
#define TR_NOTE_KEYED_TASK toprope_keyed_task /* and then the one that is declared for that key */
#define TR_NOTE_THREADS toprope_threads       /* 1 in a SIMT function */
#define TR_NOTE_QUOTED(name) #name
#define TR_NOTE_NAME(note) TR_NOTE_QUOTED(note)

/* The parts of kernel_operator.h that few kernels need. The driver defines TOPROPE_PARTS as those that a
 * source names. They are macros so that #if can test them. */
#define TR_PART_THREADS 1
#define TR_PART_REGISTERS 2
#define TR_PART_NEW_CALLS 4 /* the 950's own copy modes, types and configurations */

typedef enum tr_role {
    TR_ROLE_NONE, /* a library's function, a lambda, or one that belongs to both sides */
    TR_ROLE_HOST,
    TR_ROLE_DEVICE,
    TR_ROLE_ENTRY,
    TR_ROLE_LAUNCHER /* what a core starts in, which calls an entry with its arguments */
} tr_role;

/* A kernel is built once more for cube cores if its text depends on the kind of core, and once more for
 * checked launches if it goes through raw pointers. A metered build (toprope/meter.h) shows its pointers too,
 * so it never has both of the last two. These are bits. */
typedef enum tr_build {
    TR_BUILD_PLAIN = 0,
    TR_BUILD_CUBE = 1,
    TR_BUILD_CHECKED = 2,
    TR_BUILD_METERED = 4,
    TR_BUILD_COUNT = 6
} tr_build;

typedef enum tr_fact_kind {
    TR_FACT_END,
    TR_FACT_KIND,       /* the entry's launches are of the kind `value` */
    TR_FACT_KEYED_KIND, /* unless their tiling key is `key` */
    TR_FACT_BUILD,      /* `other` is the entry's tr_build `key` */
    TR_FACT_UNCHECKED,  /* it goes through raw pointers, and has no checked build */
    TR_FACT_STARTS,     /* the launcher starts the entry `other` */
    TR_FACT_KEEPS_STATE /* its source's device code has static variables */
} tr_fact_kind;

typedef struct tr_kernel_fact {
    uint64_t kind;
    void (*function)(void);
    uint64_t key, value;
    void (*other)(void);
} tr_kernel_fact;

/* Of the constructors that call the next two. The one that names the chip has 101. */
#define TR_FACTS_PRIORITY 102

TR_NO_THROW void tr_kernel_note_facts(const tr_kernel_fact *noted);
/* A __gm__ variable. */
TR_NO_THROW void tr_kernel_note_table(const volatile void *address, uint64_t bytes);

/* The first time that a core asks in a launch, the build of the entry that it should run. Otherwise NULL. */
TR_NO_THROW void (*tr_kernel_take_build(void))(void);
/* What is left of a device function in the host pass. */
TR_NO_THROW void tr_kernel_missing(const char *name) __attribute__((noreturn));

TR_END_C
