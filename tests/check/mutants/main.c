/* Usage: mutants PROJECT SOC CORES TENSOR...
 *
 * The tensors are the outputs and then the inputs, each as in float16:30x40, or int32:30<7 for indices
 * below 7. Makes every mutant of the operator, and prints a line for each that is really faulty, which is to
 * say that it faults or changes a result under some schedule:
 *
 *     <what the checker said: error, warning or nothing> <wrong in program order: 0 or 1> <kind> <details>
 */
#include "base/dtype.h"
#include "base/random.h"
#include "mutation.h"
#include "operator/executor.h"
#include "project/project.h"
#include "schedule.h"
#include "toprope/copy.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_TENSORS = 4,
    MARGIN_BYTES = 64 << 10 /* watched on each side of an output */
};

static const char *const kind_names[MUTATION_KINDS] = {[DROP_BARRIER] = "drop-barrier",
                                                       [DROP_ALLOC_TENSOR] = "drop-AllocTensor",
                                                       [DROP_FREE_TENSOR] = "drop-FreeTensor",
                                                       [DROP_ENQUE] = "drop-EnQue",
                                                       [DROP_DEQUE] = "drop-DeQue",
                                                       [DROP_FORWARD_FLAG] = "drop-forward-flag",
                                                       [DROP_BACK_FLAG] = "drop-back-flag",
                                                       [DROP_SET_FLAG] = "drop-SetFlag",
                                                       [DROP_WAIT_FLAG] = "drop-WaitFlag",
                                                       [DROP_EVENT] = "drop-event",
                                                       [FREE_EARLY] = "free-early",
                                                       [SHIFT_OFFSET] = "offset",
                                                       [CHANGE_LENGTH] = "length",
                                                       [SHRINK_BUFFER] = "shrink-buffer",
                                                       [EDIT] = "edit"};

static const schedule schedules[] = {{{TR_PIPE_S, TR_PIPE_MTE2, TR_PIPE_V, TR_PIPE_MTE3}, false, false},
                                     {{TR_PIPE_MTE2, TR_PIPE_MTE3, TR_PIPE_V, TR_PIPE_S}, true, true},
                                     {{TR_PIPE_V, TR_PIPE_MTE2, TR_PIPE_MTE3, TR_PIPE_S}, false, true},
                                     {{TR_PIPE_S, TR_PIPE_V, TR_PIPE_MTE3, TR_PIPE_MTE2}, true, false},
                                     {{TR_PIPE_MTE3, TR_PIPE_MTE2, TR_PIPE_V, TR_PIPE_S}, false, false},
                                     {{TR_PIPE_S, TR_PIPE_MTE3, TR_PIPE_V, TR_PIPE_MTE2}, true, true}};

typedef struct subject {
    const tr_operator *op;
    const tr_soc *soc;
    uint32_t cores;
    size_t outputs;
    tr_tensor tensors[MOST_TENSORS];
    uint8_t *expected[MOST_TENSORS];
} subject;

typedef struct outcome {
    bool is_wrong;
    const char *verdict;
} outcome;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "%s: %s\n", what, tr_error_message());
    exit(1);
}

static void ignore(void *context, tr_core *core, const tr_event *event) {
    (void)context, (void)core, (void)event;
}

/* A store through a pointer can land beside a tensor, in pages that the allocator leaves empty. */
static bool has_strayed(const tr_tensor *output) {
    static const uint8_t zeros[MARGIN_BYTES];
    const uint8_t *first = output->data,
                  *slack_end = first + tr_whole_blocks(tr_tensor_bytes(output)) + TR_BLOCK_BYTES;
    return memcmp(first - MARGIN_BYTES, zeros, MARGIN_BYTES) != 0 ||
           memcmp(slack_end, zeros, MARGIN_BYTES) != 0;
}

static outcome run(subject *tested, const schedule *order, bool checks) {
    tr_tensor *tensors = tested->tensors;
    tr_argument arguments[MOST_TENSORS];
    for (size_t i = 0; i < MOST_TENSORS; i++)
        arguments[i] = (tr_argument){&tensors[i], 1};
    for (size_t i = 0; i < tested->outputs; i++) {
        memset((uint8_t *)tensors[i].data - MARGIN_BYTES, 0,
               tr_tensor_bytes(&tensors[i]) + 3 * (size_t)MARGIN_BYTES);
        memset(tensors[i].data, TR_GARBAGE_BYTE, tr_tensor_bytes(&tensors[i]));
    }
    tr_settings settings = {.soc = tested->soc, .threads = 1, .check = checks, .no_auto_sync = true};
    /* Only a kernel that is observed makes every call that the mutations and the schedules take over. */
    const tr_subscriber observer = {.events = TR_EVENT_BIT(TR_EVENT_CORE_BEGIN), .on_event = ignore};
    tr_report report = {0};
    current_schedule = order;
    tr_status status = tr_operator_call(
        tested->op, &(tr_call){.inputs = arguments + tested->outputs, .outputs = arguments},
        &(tr_run_options){&settings, &report, .subscribers = &observer, .subscriber_count = 1,
                          .offered_cores = tested->cores, .offered_ub_bytes = UB_BYTES});
    require(status == TR_OK || status == TR_FAILED, "the call was refused");
    outcome result = {status != TR_OK, tr_findings_have_error(&report.findings) ? "error"
                                       : report.findings.count                  ? "warning"
                                                                                : "nothing"};
    for (size_t i = 0; i < tested->outputs; i++)
        result.is_wrong |= has_strayed(&tensors[i]) ||
                           memcmp(tensors[i].data, tested->expected[i], tr_tensor_bytes(&tensors[i])) != 0;
    tr_report_free(&report);
    return result;
}

static bool is_wrong_in_some_order(subject *tested) {
    for (size_t i = 0; i < TR_LENGTH(schedules); i++)
        if (run(tested, &schedules[i], false).is_wrong)
            return true;
    return false;
}

static void try_mutants(subject *tested) {
    mutations all = {0};
    current_mutation = (mutation){UNCHANGED};
    possible_mutations = &all;
    require(strcmp(run(tested, NULL, true).verdict, "nothing") == 0, "the unchanged kernel has findings");
    possible_mutations = NULL;
    for (size_t i = 0; i < tested->outputs; i++)
        memcpy(tested->expected[i], tested->tensors[i].data, tr_tensor_bytes(&tested->tensors[i]));
    require(!is_wrong_in_some_order(tested), "the unchanged kernel depends on the schedule");

    for (size_t i = 0; i < all.count; i++) {
        const mutation *each = &all.items[i];
        current_mutation = *each;
        bool is_wrong = run(tested, NULL, false).is_wrong;
        if (!is_wrong && !is_wrong_in_some_order(tested))
            continue;
        printf("%s %d %s ", run(tested, NULL, true).verdict, is_wrong, kind_names[each->kind]);
        if (each->kind == EDIT)
            printf("%u\n", each->operand);
        else
            printf("%s:%u operand %u by %d elements and %d blocks\n", each->site.where, each->site.line,
                   each->operand, each->elements, each->blocks);
    }
    free(all.items);
}

static tr_tensor random_tensor(char *words, tr_random *random) {
    tr_tensor tensor = {0};
    const char *limit = strchr(words, '<');
    require(tr_dtype_parse(strsep(&words, ":"), &tensor.dtype) == TR_OK, "no such type");
    while (words)
        tensor.shape.dims[tensor.shape.rank++] = strtol(strsep(&words, "x"), NULL, 10);
    require(tr_global_alloc(tr_tensor_bytes(&tensor), &tensor.data) == TR_OK, "no memory");
    for (size_t i = 0; tr_dtype_bytes(tensor.dtype, i) < tr_tensor_bytes(&tensor); i++)
        tr_dtype_store(tensor.dtype, tensor.data, i,
                       limit ? (double)tr_random_below(random, strtoul(limit + 1, NULL, 10))
                             : tr_random_uniform(random, -4, 4));
    return tensor;
}

int main(int count, char **words) {
    require(count > 4 && count <= 4 + MOST_TENSORS, "usage: mutants PROJECT SOC CORES TENSOR...");
    subject tested = {.cores = (uint32_t)strtoul(words[3], NULL, 10)};
    require(tr_soc_find(words[2], &tested.soc) == TR_OK, words[2]);
    tr_project *project;
    require(tr_project_open(words[1], NULL, &project) == TR_OK &&
                tr_project_operator(project, NULL, &tested.op) == TR_OK,
            words[1]);
    tested.outputs = tested.op->def.output_count;
    tr_random random = {1};
    for (int i = 0; i < count - 4; i++) {
        tested.tensors[i] = random_tensor(words[4 + i], &random);
        tested.expected[i] = tr_alloc(tr_tensor_bytes(&tested.tensors[i]), 1);
    }
    try_mutants(&tested);
    for (size_t i = 0; i < MOST_TENSORS; i++)
        free(tested.expected[i]);
    tr_project_close(project);
    return 0;
}
