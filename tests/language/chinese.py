"""Helps to judge Toprope's Chinese."""

import atexit
import functools
import importlib.util
import json
import os
import re
import subprocess
import sys
import unicodedata
from subprocess import PIPE

from harness import BUILD, ROOT

UNSET = dict.fromkeys(("TOPROPE_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "LANG"), "")
CHINESE = {**UNSET, "LANG": "zh_CN.UTF-8"}

_spec = importlib.util.spec_from_file_location("messages", ROOT / "scripts/messages.py")
messages = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(messages)


@functools.cache
def _translator():
    """A process of its own, since a process keeps its language. It ends with its input."""
    script = (
        "import json, sys; from toprope._native import translate\n"
        "for line in sys.stdin: print(json.dumps(translate(json.loads(line).encode()).decode()), flush=True)"
    )
    env = {**os.environ, **CHINESE, "PYTHONPATH": str(BUILD / "python")}
    process = subprocess.Popen([sys.executable, "-c", script], stdin=PIPE, stdout=PIPE, text=True, env=env)
    atexit.register(process.communicate)
    return process


def translate(texts):
    translations = []
    for text in texts:
        print(json.dumps(text), file=_translator().stdin, flush=True)
        translations.append(json.loads(_translator().stdout.readline()))
    return translations


def has_chinese(text):
    return bool(re.search("[\u4e00-\u9fff]", text))


def english_in(text):
    """Words that only an English sentence has, outside commands and quoted source lines."""
    text = re.sub(r"^ *\d* \| .*|toprope .*|`.*?`|#if\b", "", text, flags=re.MULTILINE)
    words = (
        "[Tt]he|Yes|No|an|is|are|was|of|to|and|or|in|on|at|it|its|not|no|has|with|for|that|which|from|by|here"
    )
    return re.findall(rf".{{0,30}}(?<![\w/.-])(?:{words})(?![\w/.=-]).{{0,30}}", text)


def width(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
