"""A task in KernelBench's form. Its input and its result take 6 GiB each."""

import torch


class Model(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(x) * self.scale


batch_size = 4096
dim = 393216


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(batch_size, dim)]


def get_init_inputs() -> list[float]:
    return [1.5]
