"""Reads the kernels out of a Markdown page, with the findings that their comments promise."""

import re
from dataclasses import dataclass, field

BLOCK = re.compile(r"^## (?P<section>\S+)$|^```(?P<language>cpp|diff)\n(?P<code>.*?)^```", re.M | re.S)


@dataclass
class Listing:
    name: str
    page: str
    first_line: int
    lines: list
    promised: set = field(init=False)  # (rule, severity, line)
    noted: set = field(init=False)  # lines that some finding must relate to

    def __post_init__(self):
        numbered = list(enumerate(self.lines, self.first_line))
        self.promised = {
            (rule, severity, number)
            for number, line in numbered
            for severity, rule in re.findall(r"(error|warning): ([a-z-]+)", line)
        }
        self.noted = {number for number, line in numbered if self.promised and line.endswith("// note")}

    def setting(self, pattern, default=None):
        """What the first line's comment says, such as `with 2 cores and --no-auto-sync`."""
        found = self.lines[0].startswith("//") and re.search(pattern, self.lines[0])
        return found[1] if found else default

    @property
    def soc(self):
        return self.setting(r"--soc (\w+)", "Ascend910B1")

    @property
    def options(self):
        return (self.setting(r"(--no-auto-sync|--timeout \S+)") or "").split()

    def split(self):
        """Its vector functions, and the rest. Each has blank lines for the other's."""
        functions, rest, is_inside = [], [], False
        for line in self.lines:
            is_inside = is_inside or line.startswith(("__simt_", "__simd_"))
            functions.append(line if is_inside else "")
            rest.append("" if is_inside else line)
            is_inside = is_inside and line != "}"
        return (f'#line {self.first_line} "{self.page}"\n' + "\n".join(part) for part in (functions, rest))

    def as_namespace(self, number):
        functions, _ = self.split()
        return f"namespace kernel{number} {{\n{functions}\n}}\n"

    def as_case(self, number):
        functions, body = self.split()
        using = f"using namespace kernel{number};" if "__" in functions else ""
        return f"case {number}: {{ {using}\n{body}\n}} break;\n"


def read_listings(path, text=None):
    """A diff is a faulty kernel and its repair. What a side lacks is left blank, to keep line numbers."""
    text = text or path.read_text()
    section = None
    for block in BLOCK.finditer(text):
        section = block["section"] or section
        if not (section and block["code"]):
            continue
        first_line = text.count("\n", 0, block.start("code")) + 1
        lines = block["code"].splitlines()
        if block["language"] == "diff":
            sides = {
                name: ["" if line[0] == absent else line[1:] for line in lines]
                for name, absent in (("faulty", "+"), ("repaired", "-"))
            }
        else:
            sides = {"faulty" if "// Faulty" in lines[0] else "repaired": lines}
        for name, side in sides.items():
            yield Listing(f"{section}-{name}", path.name, first_line, side)
