"""Each public header stands alone, in C++ as in C."""

import re

from installing import call
from support import BUILD, ROOT

HEADERS = sorted((ROOT / "include/mbot").glob("*.h"))


def test_cpp_links_every_function_whichever_header_comes_first(tmp_path):
    exported = set(call("nm", "--dynamic", "--defined-only", BUILD / "libmbot.so").split())
    taken = set()
    for header in HEADERS:
        names = set(re.findall(r"^[a-z][\w *]*[ *](mbot_\w+)\(", header.read_text(), re.M))
        uses = [f"auto *use_{name} = {name};" for name in names & exported - taken]
        taken |= names
        lines = [f"#include <mbot/{header.name}>", *uses]
        (tmp_path / f"{header.stem}.cpp").write_text("\n".join(lines) + "\n")
    assert {name for name in exported if name.startswith("mbot_")} <= taken
    sources = tmp_path.glob("*.cpp")
    compiler = ["clang", "-std=c++20", "-nostdinc++", f"-I{ROOT}/include", "-shared", "-fPIC"]
    call(*compiler, *sources, BUILD / "libmbot.so", "-Wl,--no-undefined", "-o", tmp_path / "all.so")
