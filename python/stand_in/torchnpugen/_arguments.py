"""What the generator's steps are given."""

import argparse
from pathlib import Path
from typing import Any

import yaml


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("source_yaml", "struct_yaml", "output_dir"):
        parser.add_argument(f"--{name}", type=Path)
    return parser.parse_known_args()[0]


def read_yaml(path: Path) -> Any:
    with path.open("rb") as file:
        return yaml.safe_load(file) or {}
