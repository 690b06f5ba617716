"""The vendor's step that registers the operators with PyTorch. The binding registers its own."""
