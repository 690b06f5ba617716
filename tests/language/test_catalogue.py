"""The catalogue is whole, and finished English texts find their entries in it."""

import itertools
import re
import sys

import pytest
from harness import ROOT, run
from language.chinese import messages, translate

ENTRIES = messages.parse(messages.CATALOGUE.read_text())


def test_every_message_has_a_translation_with_its_placeholders():
    assert run(sys.executable, ROOT / "scripts/messages.py", "--check") == ""


@pytest.mark.parametrize(
    "translation", ["", "%s 字节", "%d 有 %s 字节", "%s 有 %d 字节 %s", "%s 有 %ld 字节", "%s\n有 %d 字节"]
)
def test_a_missing_translation_or_other_placeholders_are_faults(translation):
    assert messages.find_faults({"%s has %d bytes": translation})
    assert not messages.find_faults({"%s has %d bytes": "%2$d 字节的 %1$s"})


def test_a_message_is_found_with_no_mark(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "po").mkdir()
    (tmp_path / "po/borrowed.txt").write_text("#\n")
    (tmp_path / "src/new.c").write_text(
        '/* "not this one" */ hint = tr_format("wait for the " "%" PRIu64 " flags", n);\n'
        'tr_fail(status, "unlucky");\ntr_is_one_of(word, "for while do");\nadd("int a = b;\\n");\n'
    )
    monkeypatch.setattr(messages, "ROOT", tmp_path)
    monkeypatch.setattr(messages, "WRITERS", re.compile("^$"))
    assert messages.find_messages({"gone"}) == {"wait for the %lu flags", "unlucky"}


def fill(text, kinds):
    """Prints it with a different value for each argument."""
    order = itertools.count(1)

    def value(match):
        if match[3] == "%":
            return "%"
        number = int(match[1] or [next(order) for _ in range(1 + match[2].count("*"))][-1])
        kind = kinds.setdefault(number, match[2] + match[3])
        return {".0s": "", "-s": "reads"}.get(kind, f"N{number}" if match[3] in "scm" else f"{number}7")

    return messages.CONVERSION.sub(value, text)


def test_each_sentence_finds_its_own_entry():
    wanted = {}
    for english, chinese in ENTRIES.items():
        words = re.findall(r"\b[a-z]{2,}", messages.CONVERSION.sub("", english))
        # Made-up names that touch each other cannot be told apart.
        if english != chinese and len(words) > 2 and "\n\n" not in english and "%s%" not in english:
            kinds = {}
            filled = re.sub("(?<!th)reads", "读取", fill(chinese, kinds))
            wanted[fill(english, kinds)] = filled
    assert len(wanted) > 1000
    for (english, chinese), got in zip(wanted.items(), translate(wanted), strict=True):
        assert "".join(got.split()) == "".join(chinese.split()), english


def test_messages_within_messages_are_translated_and_names_are_not():
    pairs = {
        "DataCopy writes bytes 0 to 63 of output input (elements 0 to 15), which it cannot reach": (
            "DataCopy 写入了它无法访问的输出 input 的字节 0 至 63（元素 0 至 15）"
        ),
        "a/spec.yaml:3: 'the kernel' is described twice": "a/spec.yaml:3: “the kernel”被描述了两次",
        "cannot read x.npy: No such file or directory": "无法读取 x.npy：没有这个文件或目录",
        "EnQue finds the queue full": "EnQue 遇到队列已满",
        "unknown rule 'lek'; did you mean 'leak'?": "未知的规则“lek”；是否想输入“leak”？",
    }
    assert translate(pairs) == list(pairs.values())


@pytest.mark.parametrize("count", [1, 5, 6, 90])
def test_a_list_of_any_length_is_translated(count):
    english = "Not covered: " + "; ".join(["zero values of x in float16"] * count) + "."
    assert translate([english]) == ["未覆盖：" + "；".join(["x（float16）的零值"] * count) + "。"]


def test_other_programs_words_stay_as_they_are():
    texts = [
        "k.cpp:9:3: error: 'class KernelAdd' has no member named 'pipe'",
        "k.cpp:4:1: note: in expansion of macro 'GET_TILING_DATA'",
        "k.cpp:7:20: error: invalid conversion from 'int' to 'const char*' [-fpermissive]",
        "   41 |     // the buffer is reserved here, the kernel",
        "ValueError: operands could not be broadcast together with shapes (3,) (4,)",
        "%s %n %1$s \ufffd",
        "a, " * 230,
        "x on y " * 99,
        "a; " * 999,
    ]
    assert translate(texts) == texts
