#!/usr/bin/env python3
"""Brings po/zh_CN.po in step with the sources, and lists what is still to be translated.

With --check it changes nothing, and fails if it would or if anything is listed.
"""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "po/zh_CN.po"
SOURCES = ("abi", "src", "toolkit/include", "python/toprope")

# Their texts are code, files or another program's output, but for those that go to one of SINKS.
WRITERS = re.compile(
    r"src/(cli/manual|acl/calls|report/rules|compile/(meter/|facts|kernel_glue|launch_syntax|rewrite|cuda/(source|program))"
    r"|project/aclnn_source|sim/timing/trace|tools/(new/(?!new\.c)|init/|notes/archive|tune/(live|products)"
    r"|run/(mend|statuses|words)|toolkit/(tree|cc/launch_headers|programs/(npu_smi|op_build))))"
)
# Functions, and which of their arguments is always a message.
SINKS = (
    "_ tr_say:2 tr_log tr_log_verbose tr_fail:2 tr_fail_unknown tr_api_fail:2 tr_core_fault:3 tr_yaml_fail:2 "
    "tr_formula_fail:4 tr_answer_new:2 tr_inspection_report:5 tr_host_complain tr_core_lacks:2"
)
# Functions, and which of their arguments never is.
READERS = (
    "names_any:2 "
    "tr_cpp_has:3 tr_is_one_of:2 tr_is_like_one_of:2 tr_bytes_are_one_of:3 tr_starts_with:2 strstr:2 strlen "
    "tr_split sqlite3_exec:2 sqlite3_prepare_v2:2 json_pack json_unpack:2 _Static_assert:2 "
    "tr_pattern_matches tr_pattern_first tr_pattern_replace"
)
PYTHON_SINKS = ("input_error", "MistakeError")

# Its group is a row of string literals, outside comments and character literals.
TOKEN = re.compile(
    r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\\n])'|((?:"(?:\\.|[^"\\\n])*"\s*(?:PRI\w+\s*)?)+)""", re.DOTALL
)
CONVERSION = re.compile(r"%(?:(\d+)\$)?([-+ #\d.]*(?:\*(?:\d+\$)?[\d.]*)*)((?:hh?|ll?|[zjt])?[a-zA-Z%])")
# Any other text is a message if it reads as one: it has three words in a row, or a word that only prose has.
PROSE = re.compile(
    r"(^|[ (])([A-Za-z][a-z]+[,:;]? [a-z]+[,:;]? [a-z]{2,}"
    r"|(the|an?|is|are|of|it|its|has|no|not|cannot|must) \S)"
)
CODE = re.compile(r";\n|[;{] *$|^\s*(#\w|//|/\*|\{ |import |sudo |toprope [a-z]+ |GCC )|<\w+ \w+=\"|\w:\w+;")


def resolve(text: str) -> str:
    """With a macro such as PRIu64 as the compiler sees it. Toprope runs only where a long has 64 bits."""
    return re.sub(r'[<"]\s*PRI(\w)(\d+)(>|\s*")', lambda macro: "l" * (macro[2] == "64") + macro[1], text)


def extract(files: list[Path], keywords: str) -> set[str]:
    options = ["--keyword", *(f"--keyword={each}" for each in keywords.split())]
    command = ["xgettext", "--language=C++", "--from-code=UTF-8", "--no-wrap", "--output=-", *options, "-f-"]
    found = subprocess.run(
        command, input="\n".join(map(str, files)), capture_output=True, text=True, check=True
    )
    return set(parse(resolve(found.stdout)))


def extract_all(files: list[Path]) -> set[str]:
    """xgettext's --extract-all would do, if it did not abort on a string of bytes."""
    rows = (row for file in files for row in TOKEN.findall(file.read_text()) if row and "\\x" not in row)
    closed = (row.strip() if row.rstrip().endswith('"') else row + '""' for row in rows)
    return {ast.literal_eval(f"({resolve(row)})") for row in closed}


def extract_python(file: Path) -> set[str]:
    found = set()
    for call in ast.walk(ast.parse(file.read_text())):
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) in PYTHON_SINKS:
            text = call.args[0]
            parts = text.values if isinstance(text, ast.JoinedStr) else [text]
            found.add("".join(str(part.value) if isinstance(part, ast.Constant) else "%s" for part in parts))
    return found


def parse(text: str) -> dict[str, str]:
    strings = r'((?:".*"\n?)+)'
    entries = re.findall(f"^msgid {strings}msgstr {strings}", text, re.MULTILINE)
    return {unquote(english): unquote(translation) for english, translation in entries}


def unquote(lines: str) -> str:
    return "".join(ast.literal_eval(line) for line in lines.split("\n") if line)


def render(entries: dict[str, str]) -> str:
    """Sorted and with no places, so that additions merge."""
    blocks = []
    for english, translation in sorted(entries.items()):
        pair = (json.dumps(text, ensure_ascii=False) for text in (english, translation))
        blocks.append("#, c-format\n" * ("%" in english) + "msgid {}\nmsgstr {}\n".format(*pair))
    return "\n".join(blocks)


def is_prose(text: str) -> bool:
    has_words = len(re.findall(r"\b[a-z]{3,}\b", CONVERSION.sub("", text))) > 1
    return bool(PROSE.search(CONVERSION.sub("word", text) if has_words else text)) and not CODE.search(text)


def find_messages(known: set[str]) -> set[str]:
    """What must be translated, and of the `known` entries those that some source still has."""
    files = sorted(file for folder in SOURCES for file in (ROOT / folder).rglob("*"))
    c_files = [file for file in files if file.suffix in (".c", ".h", ".def", ".cuh")]
    writers = [file for file in c_files if WRITERS.match(str(file.relative_to(ROOT)))]
    ordinary = extract_all([file for file in c_files if file not in writers])
    wanted = {text for text in ordinary - extract(c_files, READERS) if is_prose(text)}
    wanted |= extract(c_files, SINKS)
    wanted |= {text for file in files if file.suffix == ".py" for text in extract_python(file)}
    wanted |= set((ROOT / "po/borrowed.txt").read_text().splitlines()[1:])
    wanted = {text for text in wanted if re.search("[A-Za-z]{2}", CONVERSION.sub("", text))}
    return wanted | known & (ordinary | extract_all(writers))


def placeholders(text: str) -> list[list[tuple[int, str]]]:
    """For each line, the arguments that it prints and their types."""
    lines, taken = [], 0
    for line in text.split("\n"):
        own = []
        for position, options, kind in CONVERSION.findall(line):
            if kind != "%":
                taken += 1 + options.count("*")
                own.append((int(position or taken), kind))
        lines.append(sorted(own))
    return lines


def find_faults(entries: dict[str, str]) -> list[str]:
    faults = []
    for english, translation in sorted(entries.items()):
        if not translation:
            faults.append(f"no translation: {english!r}")
        elif english and placeholders(english) != placeholders(translation):
            faults.append(f"other placeholders or lines: {english!r}")
    return faults


def main() -> int:
    text = CATALOGUE.read_text()
    before = parse(text)
    entries = {english: before.get(english, "") for english in {""} | find_messages(set(before))}
    faults = find_faults(entries)
    if "--check" not in sys.argv:
        CATALOGUE.write_text(render(entries))
    elif render(entries) != text:
        faults.append("po/zh_CN.po is out of step with the sources: run scripts/messages.py")
    print(*faults, sep="\n", end="\n" * bool(faults))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
