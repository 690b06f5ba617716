/* A provider that builds an operator's kernel from its sources, once per variant, when it is first needed. */
#pragma once

#include "operator/operator.h"

TR_BEGIN_C

typedef struct tr_kernels tr_kernels;

/* Appends the flags that a project's own build gives that operator on that chip. */
typedef tr_status tr_flag_finder(const char *root, const tr_operator *op, const tr_soc *soc,
                                 tr_strings *flags);

/* Files are named relative to `root` in findings. `folder`, relative to it, holds <file>.cpp. The flags are
 * those that `find_flags` gives, unless it is NULL, and then `flags`. Those that only the vendor's compiler
 * knows are dropped. */
tr_kernels *tr_kernels_create(const char *root, const char *folder, tr_flag_finder *find_flags,
                              const tr_strings *flags);
void tr_kernels_free(tr_kernels *kernels);
/* The kernel is in this file of the folder, which must outlive them. NULL is the one named after the
 * operator. */
void tr_kernels_choose_file(tr_kernels *kernels, const char *file);

/* `note` is told of each variant that the provider has had to load. */
void tr_kernels_watch(tr_kernels *kernels, void (*note)(const tr_operator *, const tr_kernel_variant *));

tr_kernel_provider tr_kernels_provider(tr_kernels *kernels);

/* Gives the path, which the caller frees, of the variant's shared object in the cache. For a template kernel,
 * a tiling key that selects nothing stands for the first one that does. */
tr_status tr_kernels_build(tr_kernels *kernels, const tr_operator *op, const tr_kernel_variant *variant,
                           char **path);
/* Appends the absolute paths of the user's files that such builds read for the chip, if `files` lacks them.
 */
tr_status tr_kernels_list_files(tr_kernels *kernels, const tr_operator *op, const tr_soc *soc,
                                tr_strings *files);

/* The same for the chip's first types alone, with the flags that let a plain compiler read those files. */
tr_status tr_kernels_reading(tr_kernels *kernels, const tr_operator *op, const tr_soc *soc, tr_strings *flags,
                             tr_strings *files);

TR_END_C
