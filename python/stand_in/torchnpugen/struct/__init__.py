"""Bindings that only make their outputs and call one aclnn function."""
