"""The vendor's step that routes each operator to its aclnn call. The binding calls it directly."""
