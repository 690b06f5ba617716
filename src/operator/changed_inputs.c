/* Compares a hash of each input from before the launch and after, which raw pointers cannot get round. */
#include "operator/changed_inputs.h"
#include "device/guard.h"

#include <xxhash.h>

typedef struct guarded {
    const tr_region *region;
    XXH64_hash_t hash;
    tr_site site; /* of the first store into it, where checks are on */
    int core;
} guarded;

typedef TR_LIST(guarded) guarded_list;

static bool overlap(const tr_region *region, tr_span span) {
    return region->address < span.end && span.first < region->address + region->bytes;
}

static bool is_only_input(const tr_launch *launch, const tr_region *region) {
    for (const tr_region *other = launch->regions; other < launch->regions + launch->region_count; other++)
        if (other->role != TR_REGION_INPUT &&
            overlap(region, (tr_span){other->address, other->address + other->bytes}))
            return false;
    return region->role == TR_REGION_INPUT;
}

static void note_store(void *context, tr_core *core, const tr_event *event) {
    const guarded_list *inputs = context;
    const tr_effects *effects = event->instruction.effects;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        const tr_operand *operand = &event->instruction.record->operand[access->operand];
        if (!(access->flags & TR_ACCESS_WRITE) || operand->memory != TR_MEMORY_GM)
            continue;
        tr_span hull = tr_access_hull(access, operand->dtype);
        for (guarded *input = inputs->items; input < inputs->items + inputs->count; input++) {
            if (!input->site.where && overlap(input->region, hull)) {
                input->site = event->site;
                input->core = (int)tr_core_number(tr_core_who(core));
            }
        }
    }
}

/* A launch that stores to an input gives no summary. */
static void ignore_summary(void *context, tr_site site, unsigned flags, tr_span bytes) {
    (void)context, (void)site, (void)flags, (void)bytes;
}

static void warn(const tr_launch *launch, const guarded *input, const tr_run_options *resolved) {
    const char *name = input->region->name;
    tr_finding finding = {TR_RULE_CHANGED_INPUT, TR_WARNING, tr_strdup(launch->kernel.name),
                          .core = input->core};
    if (input->site.where)
        finding.file = tr_site_resolve(input->site, &finding.line);
    finding.message = tr_format("the kernel changes input %s, which is not declared in place", name);
    finding.hint = tr_format(
        "keep intermediate values in the workspace, or declare an output that is also named %s", name);
    tr_device_add_finding(&finding, resolved);
}

tr_status tr_launch_guarding_inputs(const tr_launch *launch, const bool *is_callers,
                                    const tr_run_options *resolved) {
    TR_GUARDS_LIFTED;
    guarded_list inputs = {0};
    for (size_t i = 0; i < launch->region_count; i++) {
        const tr_region *region = &launch->regions[i];
        if (is_callers[i] && is_only_input(launch, region) && !tr_global_is_sparse(region->address))
            *TR_APPEND(&inputs) =
                (guarded){region, XXH3_64bits(region->address, region->bytes), .core = TR_NO_CORE};
    }
    tr_subscriber subscribers[resolved->subscriber_count + 1];
    tr_run_options options = *resolved;
    if (inputs.count && resolved->settings->check) {
        for (size_t i = 0; i < resolved->subscriber_count; i++)
            subscribers[i] = resolved->subscribers[i];
        subscribers[options.subscriber_count++] =
            (tr_subscriber){&inputs, TR_EVENT_BIT(TR_EVENT_INSTRUCTION), .serial = true,
                            .on_event = note_store, .take_summary = ignore_summary};
        options.subscribers = subscribers;
    }
    tr_status status = tr_device_launch(launch, &options);
    for (size_t i = 0; status == TR_OK && i < inputs.count; i++) {
        const guarded *input = &inputs.items[i];
        if (XXH3_64bits(input->region->address, input->region->bytes) != input->hash)
            warn(launch, input, resolved);
    }
    free(inputs.items);
    return status;
}
