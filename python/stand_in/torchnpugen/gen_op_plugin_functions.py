"""The vendor's step that picks the declarations for one version of PyTorch. The binding takes them all."""
