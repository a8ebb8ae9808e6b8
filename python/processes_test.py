"""However an audit ends, the cause comes back as itself, and no process is left."""

import os
import select
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import ulpbench
from testing import RELEASE, ROOT

pytestmark = pytest.mark.usefixtures("release_build")


def children(process, thread):
    return set(map(int, Path(f"/proc/{process}/task/{thread}/children").read_text().split()))


def own_children():
    return children(os.getpid(), threading.get_native_id())


@pytest.mark.parametrize("error", [ConnectionResetError(), SystemExit(3), KeyboardInterrupt()])
def test_an_exception_comes_back(error):
    before, descriptors = own_children(), os.listdir("/proc/self/fd")
    threads = []

    def fails_late(x):
        threads.append(threading.current_thread())
        if len(threads) == 50:
            raise error
        return np.exp(x)

    with pytest.raises(type(error)) as caught:
        ulpbench.verify(fails_late, op="exp", jobs=2)
    assert caught.value is error and set(threads) == {threading.current_thread()}
    assert own_children() == before and os.listdir("/proc/self/fd") == descriptors


def test_a_program_that_is_killed_gives_no_result():
    before = own_children()

    def kills(x):
        os.kill(*own_children() - before, signal.SIGKILL)
        return np.exp(x)

    with pytest.raises(ulpbench.Error, match="Killed"):
        ulpbench.verify(kills, op="exp")


def test_a_slow_call_is_no_hang():
    def slow(x):
        time.sleep(6.5)  # past the command's --timeout
        return np.exp(x)

    case = "op=exp,types=f32,backend=python:slow,variant=default,shape=1,values=0"
    assert ulpbench.replay(slow, case)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_interpreter_that_ends(sent, tmp_path):
    script = """if True:
        import time, ulpbench
        ulpbench.verify(lambda x: print(flush=True) or time.sleep(60), op="exp")"""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python"), "TMPDIR": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, env=environment, process_group=0, **pipes) as python:
        python.stdout.readline()
        program = os.pidfd_open(*children(python.pid, python.pid))
        os.killpg(python.pid, sent)
        assert (b"KeyboardInterrupt" in python.stderr.read()) == (sent == signal.SIGINT)
    assert select.select([program], [], [], 60)[0]
    os.close(program)


def test_the_command_points_to_python():
    command = [RELEASE / "ulpbench", "verify", "--backend=python:f", "--op=exp"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 2 and "from Python" in done.stderr
