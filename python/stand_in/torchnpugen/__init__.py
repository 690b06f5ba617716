"""Toprope's stand-in for the vendor's generator of PyTorch bindings from YAML.

A project's gen.sh runs its modules in turn. Here `struct.gen_struct_opapi` writes the whole binding as one
file, so the steps that would write the vendor's glue around it have nothing left to write.
"""
