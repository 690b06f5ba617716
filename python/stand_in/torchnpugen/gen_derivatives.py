"""The vendor's step that binds backward formulas, which are refused by name."""

from torch_npu._refusals import refuse

from ._arguments import options, read_yaml

if __name__ == "__main__" and read_yaml(options().source_yaml).get("backward"):
    refuse("torchnpugen's backward formulas: use torch.library.register_autograd")
