"""The commands in Chinese, on a machine that need not have that locale."""

import html
import json
import re

import pytest
from harness import edit
from language.chinese import CHINESE, UNSET, english_in, has_chinese, width


@pytest.mark.parametrize(
    ("variables", "is_chinese"),
    [
        ("LANG=zh_CN.UTF-8", True),
        ("LANG=zh_CN.utf8 LC_MESSAGES=en_US.UTF-8", False),
        ("LANG=en_US.UTF-8 LC_MESSAGES=zh_CN.UTF-8", True),
        ("LC_ALL=zh_CN.UTF-8 LC_MESSAGES=C", True),
        ("LANG=zh_CN.UTF-8 LC_ALL=C", False),
        ("LANG=C.UTF-8 LANGUAGE=fr:zh:en", True),
        ("LANG=zh_CN.UTF-8 LANGUAGE=en:zh_CN", False),
        ("LC_ALL=C LANGUAGE=zh_CN", False),
        ("LANG=zh_CN.GBK", False),
        ("LANG=de_DE.UTF-8", False),
        ("LC_ALL=C TOPROPE_LANGUAGE=zh_CN", True),
        ("LANG=zh_CN.UTF-8 TOPROPE_LANGUAGE=en", False),
    ],
)
def test_the_usual_variables_choose_the_language(toprope, variables, is_chinese):
    env = {**UNSET, **dict(each.split("=") for each in variables.split())}
    assert has_chinese(toprope("help", env=env).stdout) == is_chinese


def test_help_is_all_chinese_and_fits_the_page(toprope):
    overview = toprope("help", env=CHINESE).stdout
    for command in ["", *re.findall(r"^  ([a-z-]+) ", overview, flags=re.MULTILINE)]:
        text = toprope("help", *command.split(), env=CHINESE).stdout.split("示例：")[0]
        assert not english_in(text)
        assert all(width(line) <= 100 for line in text.splitlines() if "toprope " not in line)
        assert not re.search(r"^ *[，。；：）]", text, flags=re.MULTILINE)


def test_a_failure_is_told_in_chinese_and_reported_in_english(toprope):
    project = toprope.copy("ops/abs")
    kernel = project / "op_kernel/abs_custom.cpp"
    edit(kernel, "yQueue.FreeTensor(y);", "")
    arguments = ["test", project, "--formula", "2 * x", "--shape", "100", "--dtype", "float32"]
    english, chinese = (toprope(*arguments, status=1, report=True, env=env) for env in (UNSET, CHINESE))
    assert "[leak]" in chinese.output and "修复：" in chinese.output and "期望值" in chinese.output
    assert not english_in(chinese.output)
    assert not has_chinese(json.dumps(chinese.report, ensure_ascii=False))
    assert chinese.report["findings"] == english.report["findings"]


def test_a_program_keeps_its_own_locale(toprope):
    show = ["exec", "--", "sh", "-c", "env | grep -E '^(LANG|LC_|LOCPATH)' | sort"]
    assert toprope(*show, env=CHINESE).stdout.split() == sorted(
        f"{name}={value}" for name, value in CHINESE.items() if name.startswith("L")
    )


def text_of(page):
    source = page.read_text()
    assert '<html lang="zh-CN">' in source
    return html.unescape(re.sub(r"<(style|code)>.*?</\1>|<[^>]*>", "\n", source, flags=re.DOTALL))


def test_a_profile_lines_up_and_its_page_is_chinese(toprope):
    project = toprope.copy("ops/abs")
    options = ["--shape", "64,2048", "--dtype", "float32", "--html", "page.html"]
    output = toprope("profile", project, *options, env=CHINESE).stdout
    bars = re.findall(r"^(.*?)[#.]{24} ", output, flags=re.MULTILINE)
    assert any(map(has_chinese, bars)) and len(set(map(width, bars))) == 1
    assert not english_in(output) and not english_in(text_of(toprope.folder / "page.html"))


def test_a_dossier_is_chinese_but_for_its_json(toprope):
    project = toprope.copy("ops/abs")
    options = ["--shape", "100", "--dtype", "float32", "-o", "dossier"]
    output = toprope("accept", project, *options, status=None, env=CHINESE).output
    folder = toprope.folder / "dossier"
    text = text_of(folder / "dossier.html")
    assert "究竟测试了什么" in text and not english_in(text + output)
    assert "究竟测试了什么" in (folder / "dossier.md").read_text()
    assert not has_chinese((folder / "dossier.json").read_text())
