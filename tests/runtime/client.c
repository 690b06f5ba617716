/* Usage: client HABIT RANK [in-place|on-host]. Calls Twice on 64 floats, and says whether they came out
 * right. */
#include "acl/acl.h"
#include "aclnn/acl_meta.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

aclnnStatus aclnnTwiceGetWorkspaceSize(const aclTensor *x, int64_t habit, const aclTensor *y, uint64_t *bytes,
                                       aclOpExecutor **executor);
aclnnStatus aclnnTwice(void *workspace, uint64_t bytes, aclOpExecutor *executor, aclrtStream stream);

enum {
    COUNT = 64,
    MOST_AXES = 32
};

int main(int count, char **words) {
    int habit = atoi(words[1]), rank = atoi(words[2]);
    int64_t shape[MOST_AXES];
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = axis == rank - 1 ? COUNT : 1;
    float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i + 1;

    void *x, *y;
    aclInit(NULL);
    aclrtSetDevice(0);
    aclrtMalloc(&x, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&y, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    const char *placing = count > 3 ? words[3] : "";
    y = strcmp(placing, "in-place") == 0 ? x : y;
    aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    x = strcmp(placing, "on-host") == 0 ? values : x;
    aclTensor *input = aclCreateTensor(shape, rank, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, shape, rank, x);
    aclTensor *output = aclCreateTensor(shape, rank, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, shape, rank, y);
    uint64_t bytes;
    aclOpExecutor *executor;
    if (!input || aclnnTwiceGetWorkspaceSize(input, habit, output, &bytes, &executor) ||
        aclnnTwice(NULL, 0, executor, NULL) || aclrtSynchronizeDevice()) {
        puts("refused");
        return 0;
    }
    aclrtMemcpy(values, sizeof values, y, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += values[i] != 2 * ((float)i + 1);
    puts(wrong ? "wrong" : "right");
    return 0;
}
