"""The operators of real models, each with its tensors, its PyTorch peer and its right results."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import product
from race import Job

HIDDEN, VOCABULARY, EXPERTS, CHOSEN, HEAD, KEYS, SUM_ROW = 7168, 8192, 256, 8, 128, 1024, 4096
EPSILON = 1e-6


@dataclass
class Model:
    shape: str
    folder: str
    inputs: list[Any]
    outputs: list[Any]
    peer: Job
    expected: Callable[[], list[Any]]
    tolerance: float
    op: str | None = None

    def call(self, operator: Any) -> Job:
        return partial(operator, *self.inputs, out=self.outputs if len(self.outputs) > 1 else self.outputs[0])

    def unverified(self, threads: int, check: bool = False) -> Job:
        return self.call(product.load(self.folder, threads, self.op, check))

    def on_toprope(self, threads: int, check: bool = False) -> Job:
        return self.verified(self.unverified(threads, check))

    def verified(self, job: Job) -> Job:
        for output in self.outputs:
            output.fill_(-1)
        job()
        for output, expected in zip(self.outputs, self.expected(), strict=True):
            if not output.double().allclose(expected.double(), self.tolerance, self.tolerance):
                raise AssertionError(f"wrong results from {self.folder}")
        return job


def add_rms_norm(torch: Any, scale: int) -> Model:
    x, residual = torch.randn(2, 128 * scale, HIDDEN, dtype=torch.bfloat16)
    gamma, y, total = torch.rand(HIDDEN).bfloat16() + 0.5, torch.empty_like(x), torch.empty_like(x)

    def expected() -> list[Any]:
        exact = x.double() + residual
        return [torch.rms_norm(exact, [HIDDEN], gamma.double(), EPSILON), exact]

    def peer() -> Any:
        return torch.rms_norm(torch.add(x, residual, out=total), [HIDDEN], gamma, EPSILON)

    shape = f"{len(x):,} × {HIDDEN:,}, bfloat16"
    return Model(shape, "ops/add_rms_norm", [x, residual, gamma], [y, total], peer, expected, 2**-7)


def embedding(torch: Any, scale: int) -> Model:
    table = torch.randn(VOCABULARY, HIDDEN, dtype=torch.bfloat16)
    ids = torch.randint(VOCABULARY, [256 * scale], dtype=torch.int32)
    y = table.new_empty(len(ids), HIDDEN)
    peer = partial(torch.index_select, table, 0, ids, out=y)
    shape = f"{len(ids):,} of {VOCABULARY:,} rows of {HIDDEN:,}, bfloat16"
    return Model(shape, "ops/embedding", [table, ids], [y], peer, lambda: [table[ids]], 0)


def moe_gate(torch: Any, scale: int) -> Model:
    tokens = 1024 * scale
    # Each row has the same logits in another order, so there are no ties.
    logits = torch.linspace(-4, 4, EXPERTS)[torch.rand(tokens, EXPERTS).argsort()]
    outputs = [torch.empty(tokens, CHOSEN), torch.empty(tokens, CHOSEN, dtype=torch.int32)]

    def gate(values: Any) -> list[Any]:
        return list(values.softmax(-1).topk(CHOSEN))

    shape = f"{tokens:,} tokens, {CHOSEN} of {EXPERTS}, float32"
    return Model(
        shape, "ops/moe_gate", [logits], outputs, partial(gate, logits), lambda: gate(logits.double()), 1e-6
    )


def flash_attention(torch: Any, scale: int) -> Model:
    inputs = list(torch.randn(3, scale, KEYS, HEAD, dtype=torch.float16))
    attention = torch.nn.functional.scaled_dot_product_attention
    return Model(
        f"{scale} heads of {KEYS:,} × {HEAD}, float16",
        "ops/flash_attention",
        inputs,
        [torch.empty_like(inputs[0])],
        partial(attention, *(each[None].float() for each in inputs)),
        lambda: [attention(*(each.double() for each in inputs))],
        1e-3,
    )


def running_sum(torch: Any, scale: int) -> Model:
    x = torch.rand(128 * scale, SUM_ROW)
    y = torch.empty_like(x)
    peer = partial(torch.cumsum, x, -1, out=y)
    shape = f"{len(x):,} × {SUM_ROW:,}, float32"
    return Model(shape, "bench/kernels", [x], [y], peer, lambda: [x.double().cumsum(-1)], 1e-4, "RunningSum")


MODELS = {
    model.__name__: model for model in (add_rms_norm, embedding, moe_gate, flash_attention, running_sum)
}
