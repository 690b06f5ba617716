#include "sim/check/wording.h"
#include "base/debugger.h"

size_t tr_check_finding_index(const tr_checker *checker, tr_rule rule, tr_severity severity, uint32_t place) {
    size_t index = 0;
    for (; index < checker->findings.count; index++) {
        const tr_check_finding *made = &checker->findings.items[index];
        if (made->place == place && made->finding.rule == rule && made->first_severity == severity)
            break;
    }
    return index;
}

tr_finding *tr_check_report_at(tr_checker *checker, tr_rule rule, tr_severity severity, uint32_t place,
                               uint32_t core) {
    checker->report_count++;
    size_t index = tr_check_finding_index(checker, rule, severity, place);
    bool repeats = place && index < checker->findings.count;
    tr_check_finding *made = repeats ? &checker->findings.items[index] : TR_APPEND(&checker->findings);
    uint64_t count = made->finding.count + (!repeats || made->last_event != checker->event_count);
    /* The cores of an unchecked launch come in any order, so the lowest one's account replaces the others'.
     */
    bool replaces = checker->options.strays_only && core < made->core && made->finding.severity == severity;
    if (repeats && !replaces) {
        made->finding.count = count;
        made->last_event = checker->event_count;
        return NULL;
    }
    tr_finding_free(&made->finding);
    *made = (tr_check_finding){
        {rule, severity, tr_strdup(checker->plan.launch->kernel.name), .core = TR_NO_CORE, .count = count},
        severity,
        place,
        core,
        checker->event_count};
    if (place) {
        made->finding.file = tr_site_resolve(tr_check_place(checker, place)->site, &made->finding.line);
        made->finding.core = checker->cores[core].number;
        if (severity == TR_ERROR)
            tr_debugger_reach(TR_STOP_AT_FINDING, (uint32_t)made->finding.core, tr_rule_name(rule));
    }
    return &made->finding;
}

tr_finding *tr_check_report(tr_checker *checker, tr_rule rule, tr_severity severity) {
    return tr_check_report_at(checker, rule, severity, checker->place, checker->core_index);
}

void tr_check_relate(const tr_checker *checker, tr_finding *finding, uint32_t place, uint32_t core,
                     char *message) {
    tr_finding_relate(finding, tr_check_place(checker, place)->site, checker->cores[core].number, message);
}

void tr_check_relate_buffer(const tr_checker *checker, tr_finding *finding, tr_buffer_handle buffer) {
    const tr_buffer *owner = tr_core_buffer(checker->core->machine, buffer);
    if (owner)
        tr_finding_relate(
            finding, owner->reserved_at, finding->core,
            tr_format("the buffer is reserved here, with %" PRIu32 " bytes", owner->asked_bytes));
}

const char *tr_check_call(const tr_checker *checker) {
    return tr_check_place(checker, checker->place)->call;
}

const char *tr_check_verb(const tr_touch *touch) {
    return !touch->writes ? "reads" : touch->reads ? "updates" : "writes";
}

char *tr_check_name_core(const tr_checker *checker, uint32_t core) {
    const tr_core_entry *entry = &checker->cores[core];
    bool is_mixed = checker->plan.core_count > checker->plan.launch->block_dim;
    return tr_format(!is_mixed                     ? "core %d"
                     : entry->kind == TR_CORE_CUBE ? "cube core %d"
                                                   : "vector core %d",
                     entry->number);
}

char *tr_check_name_area(const tr_area *area) {
    const tr_region *region = &area->region;
    if (region->role == TR_REGION_WORKSPACE)
        return tr_strdup("the workspace");
    if (region->role == TR_REGION_TILING)
        return tr_strdup("the tiling data");
    if (!region->name)
        return tr_format("a %" PRIu64 "-byte allocation in GM", region->bytes);
    return tr_format(region->role == TR_REGION_INPUT    ? "input %s"
                     : region->role == TR_REGION_OUTPUT ? "output %s"
                                                        : "tensor %s",
                     region->name);
}

char *tr_check_name_memory(const tr_checker *checker, const tr_touch *touch) {
    if (touch->area)
        return tr_check_name_area(touch->area);
    const char *memory = tr_memory_name(touch->operand->memory);
    const tr_buffer *owner = tr_core_buffer(checker->core->machine, touch->operand->buffer);
    return owner ? tr_format("a %td-byte buffer in %s", owner->span.end - owner->span.first, memory)
                 : tr_strdup(memory);
}

/* Takes over `memory`. */
static char *name_bytes(char *memory, tr_dtype dtype, int64_t first, int64_t end) {
    int64_t last = end - 1, size = tr_dtype_bits(dtype) / 8;
    char *bytes = first == last ? tr_format("byte %" PRId64 " of %s", first, memory)
                                : tr_format("bytes %" PRId64 " to %" PRId64 " of %s", first, last, memory);
    free(memory);
    if (size <= 1 || first < 0)
        return bytes;
    char *both = first / size == last / size ? tr_format("%s (element %" PRId64 ")", bytes, first / size)
                                             : tr_format("%s (elements %" PRId64 " to %" PRId64 ")", bytes,
                                                         first / size, last / size);
    free(bytes);
    return both;
}

char *tr_check_name_area_bytes(const tr_area *area, uint64_t first, uint64_t end) {
    bool is_tensor = area->region.name && area->region.role < TR_REGION_WORKSPACE;
    return name_bytes(tr_check_name_area(area), is_tensor ? area->region.dtype : TR_DTYPE_NONE,
                      (int64_t)(first - area->first), (int64_t)(end - area->first));
}

char *tr_check_name_bytes(const tr_checker *checker, const tr_touch *touch, uint64_t first, uint64_t end) {
    if (touch->area)
        return tr_check_name_area_bytes(touch->area, first, end);
    const tr_core *core = checker->core->machine;
    const tr_buffer *owner = tr_core_buffer(core, touch->operand->buffer);
    uint64_t start =
        (uintptr_t)(owner              ? owner->span.first
                    : touch->is_global ? touch->operand->address
                                       : tr_core_unit(core)->memory[touch->operand->memory].first);
    return name_bytes(tr_check_name_memory(checker, touch), touch->operand->dtype, (int64_t)(first - start),
                      (int64_t)(end - start));
}
