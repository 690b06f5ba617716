import os
import signal
import subprocess
import time

from harness import BUILD, edit


def test_a_run_that_is_suspended_while_it_waits_for_the_reference_goes_on(toprope):
    project, asked = toprope.copy("ops/abs"), toprope.folder / "asked"
    wait = "open('asked', 'w').close(); __import__('time').sleep(4); return"
    edit(project / "reference.py", "return", wait)
    command = [BUILD / "bin/toprope", "test", project, "--shape", "8", "--dtype", "float32"]
    with subprocess.Popen(command, env=toprope.env, cwd=toprope.folder, start_new_session=True) as process:
        while process.poll() is None:
            time.sleep(0.2)
            if asked.exists():
                os.killpg(process.pid, signal.SIGSTOP)
                time.sleep(0.05)
                os.killpg(process.pid, signal.SIGCONT)
    assert asked.exists()
    assert process.returncode == 0
