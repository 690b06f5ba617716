/* Toprope's public C API: load an operator project, call it on DLPack tensors, read the report.
 *
 * Link with `pkg-config --libs toprope`, or with CMake's toprope::toprope. An operator may be called from
 * several threads at once, and after fork. Its code runs in the calling process. */
#ifndef TOPROPE_TOPROPE_H
#define TOPROPE_TOPROPE_H

#include <dlpack/dlpack.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TOPROPE_MAX_RANK 25

typedef enum toprope_status {
    TOPROPE_OK,
    TOPROPE_FAILED,      /* the operator's code is at fault: an error finding, a crash, a time-out */
    TOPROPE_BAD_INPUT,   /* bad arguments, or sources that do not compile */
    TOPROPE_UNSUPPORTED, /* valid, but Toprope does not do it */
    TOPROPE_INTERNAL
} toprope_status;

typedef struct toprope_operator toprope_operator;

/* An option or an attribute, its value written as on the command line. */
typedef struct toprope_setting {
    const char *name;
    const char *value; /* NULL for a flag */
} toprope_setting;

/* The tensors of one parameter: one, none for an optional one that is left out, any number for a list. */
typedef struct toprope_argument {
    DLTensor *tensors;
    size_t count;
} toprope_argument;

/* Inputs and outputs are in the order of the operator's definition. An in-place output repeats its input. */
typedef struct toprope_arguments {
    const toprope_argument *inputs;
    size_t input_count;
    const toprope_argument *outputs;
    size_t output_count;
    const toprope_setting *attributes; /* those left out take their defaults */
    size_t attribute_count;
} toprope_arguments;

/* Builds and loads the project's host code; kernels are built when a call first needs them. The options are
 * op (the operator's type, if the project has several) and the settings that commands share, such as soc and
 * check. They are applied over those of the environment. */
toprope_status toprope_load(const char *folder, const toprope_setting *options, size_t option_count,
                            toprope_operator **op);
/* Takes NULL. No call of the operator may be running. */
void toprope_unload(toprope_operator *op);

/* JSON that lasts as long as the operator: its "type", "soc" and "device", its "inputs", "outputs" and
 * "attributes", and whether its inference or tiling "reads_values" of an input. */
const char *toprope_signature(const toprope_operator *op);

/* Sets each output's dtype, ndim and shape, which has room for `max_rank` lengths. An output with more axes
 * is refused. Inputs need no data unless the operator's inference reads their values. */
toprope_status toprope_infer_within(const toprope_operator *op, const toprope_arguments *arguments,
                                    int max_rank);
/* The same with room for TOPROPE_MAX_RANK lengths. The function of this name, which only a pointer or another
 * language reaches, takes there to be room for 8. */
toprope_status toprope_infer(const toprope_operator *op, const toprope_arguments *arguments);
#define toprope_infer(op, ...) toprope_infer_within(op, __VA_ARGS__, TOPROPE_MAX_RANK)

/* Runs the operator to its end. Contiguous tensors are used in place, at any alignment, and nothing after
 * their last element is touched. Outputs keep the shapes that they are given. */
toprope_status toprope_call(const toprope_operator *op, const toprope_arguments *arguments);

/* As toprope_call, with the GPU's work queued on a CUstream or cudaStream_t. It returns before that work is
 * done if all tensors are on the GPU, the same launch has ended well before, and no value in them could
 * change that. */
toprope_status toprope_call_on_stream(const toprope_operator *op, const toprope_arguments *arguments,
                                      void *stream);

/* Refuses an output of the wrong size, and writes to none. Where a size is not the inferred one, it tries the
 * kernel on both in scratch memory, since many operators' inference is a stub. */
toprope_status toprope_check_outputs(const toprope_operator *op, const toprope_arguments *arguments);

/* For a signal's handler. Ends the launch on the CPU that this thread is in, if any, as a time-out would. */
void toprope_interrupt(void);

/* These tell of this thread's last function that returned a toprope_status. Strings last until its next
 * one. */

/* Why it failed, and its findings as a compiler would print them. Empty if there is nothing to say. */
const char *toprope_message(void);
/* A message of a report, which is always English, in the user's language. Its own next call ends the text
 * too. */
const char *toprope_translate(const char *message);
/* Errors and warnings. A call that has only warnings returns TOPROPE_OK. */
size_t toprope_finding_count(void);
/* The JSON that `--report` writes. */
const char *toprope_report(void);

const char *toprope_version(void);
/* The folder that holds this installation's bin/, lib/ and share/. */
const char *toprope_prefix(void);

#ifdef __cplusplus
}
#endif

#endif
