"""A KernelBench file, whose sizes can be changed.

A size is an integer that the file spells out, anywhere but in a class. Sizes go by their order in the file.
"""

import ast
import tokenize
from typing import Any

import torch

SEED = 1024  # the card's harness has it too
_ARITHMETIC = (ast.BinOp, ast.Constant, ast.operator)


class _Sizes(ast.NodeTransformer):
    def __init__(self, chosen: list[int] | None) -> None:
        self.chosen = chosen
        self.found: list[int] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.ClassDef):
            return node
        if not isinstance(node, ast.expr) or not all(
            isinstance(part, _ARITHMETIC) for part in ast.walk(node)
        ):
            return self.generic_visit(node)
        value = eval(compile(ast.Expression(node), "a size", "eval"))
        if type(value) is not int or value < 2:
            return node
        self.found.append(value)
        return (
            ast.copy_location(ast.Constant(self.chosen[len(self.found) - 1]), node) if self.chosen else node
        )


class Task:
    def __init__(self, path: str, sizes: list[int] | None = None) -> None:
        with tokenize.open(path) as source:
            tree = ast.parse(source.read(), path)
        finder = _Sizes(sizes)
        code = compile(finder.visit(tree), path, "exec")
        self.sizes = sizes or finder.found
        self.names: dict[str, Any] = {"__name__": "task", "__file__": path, "torch": torch}
        torch.manual_seed(SEED)
        exec(code, self.names)
        for name in "Model", "get_inputs", "get_init_inputs":
            if name not in self.names:
                raise NameError(f"it must define {name}")
        self.init_inputs = list(self.names["get_init_inputs"]())

    def model(self) -> Any:
        torch.manual_seed(SEED)
        return self.names["Model"](*self.init_inputs)

    def inputs(self, trial: int = 0) -> list[Any]:
        """The first trial's do not repeat the numbers that the model's weights got."""
        torch.manual_seed(SEED + 1 + trial)
        return list(self.names["get_inputs"]())


def tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    return [each for part in value for each in tensors_in(part)] if isinstance(value, list | tuple) else []


def with_tensors(value: Any, change: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return change(value)
    if isinstance(value, dict):
        return {name: with_tensors(part, change) for name, part in value.items()}
    if isinstance(value, list | tuple):
        parts = [with_tensors(part, change) for part in value]
        return parts if isinstance(value, list) else tuple(parts)
    return value


def results_in(value: Any) -> list[torch.Tensor]:
    """A complex number is compared as its two parts."""
    return [torch.view_as_real(each) if each.is_complex() else each for each in tensors_in(value)]


def bytes_of(tensor: torch.Tensor) -> int:
    return int(tensor.numel() * tensor.element_size())
