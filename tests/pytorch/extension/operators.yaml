custom:
  - func: own_abs.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    gen_opapi:
      out: {size: self, dtype: self}
      exec: aclnnAbsCustom
  - func: own_abs(Tensor self) -> Tensor
    gen_opapi:
      structured_inherit: own_abs.out
  - func: own_add(Tensor self, Tensor other, int? times=None) -> Tensor
    gen_opapi:
      sum:
        size: broadcast_ops_npu_output_size(self, other)
        dtype: at::kFloat
      new_params:
        alpha: at::Scalar(times.value_or(1))
      exec: aclnnAdd, self, other, alpha, sum
  - func: own_gelu_backward(Tensor grad, Tensor self) -> Tensor
    gen_opapi:
      out: {size: '{grad.size(0)}', dtype: grad}
      exec: aclnnFastGeluBackward
