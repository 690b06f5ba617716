"""The engine reaches its thread-locals by a fixed offset, for speed. So when Python loads it, all of them
must fit in the 1,664 bytes that glibc keeps spare by default, which PyTorch draws on too."""

import subprocess

from harness import BUILD


def test_the_engine_keeps_few_thread_local_bytes():
    segments = subprocess.check_output(["readelf", "-lW", BUILD / "lib/libtoprope_engine.so"], text=True)
    [fields] = (line.split() for line in segments.splitlines() if line.split()[:1] == ["TLS"])
    assert int(fields[5], 16) <= 416
