"""A deadline leaves out the time that the run was stopped, and no runner outlives the harness."""

import contextlib
import json
import os
import select
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

# Its first call on the test's value tells its process, and then does as the variables say.
KERNEL = r"""
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
float f(float x) {
  static int has_run;
  if (x == 1.25f && !has_run++) {
    sigset_t all;
    sigfillset(&all);
    if (getenv("MASKS")) sigprocmask(SIG_BLOCK, &all, NULL);
    dprintf(fileno(fopen(getenv("STARTED"), "w")), "%d", getpid());
    if (getenv("STOPS")) kill(0, SIGSTOP);
    if (getenv("BLOCKS")) pause();
    usleep(100000);
  }
  return expf(x);
}
"""
LAUNCHER = """--launcher=sh -c '"$@"; exit' --"""  # the runner is then no child of the harness


@pytest.fixture
def library(release):
    return release.compile("kernel", KERNEL)


@contextlib.contextmanager
def in_first_call(release, library, name, *options, **variables):
    """Gives the harness, and a descriptor of its runner's process."""
    started = release.folder / name
    os.mkfifo(started)
    command = [release.program, "verify", f"--backend={library}:f", "--op=exp", "--values=1.25"]
    command += ["--signature=scalar", "--types=f32", "--timeout=1", "--json=-", *options]
    environment = os.environ | {"STARTED": str(started)} | variables
    with (
        open(started, "rb+", buffering=0) as pids,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, process_group=0) as run,
    ):
        assert select.select([pids], [], [], 60)[0]
        with open(os.pidfd_open(int(pids.read(16)))) as runner:
            try:
                yield run, runner
            finally:
                run.kill()
                with contextlib.suppress(ProcessLookupError):
                    signal.pidfd_send_signal(runner.fileno(), signal.SIGKILL)


def test_stops_and_orphans(release, library):
    def stopped(name, *options, **variables):
        with in_first_call(release, library, name, *options, STOPS="1", **variables) as (run, _):
            os.waitid(os.P_PID, run.pid, os.WSTOPPED)
            time.sleep(4.2 if options else 1.2)  # past every deadline and alarm
            os.killpg(run.pid, signal.SIGCONT)
            [result] = json.loads(run.communicate()[0])["results"]
            return result.get("failure", {}).get("kind", result["verdict"])

    def orphan_ends(name, *options, **variables):
        with in_first_call(release, library, name, *options, **variables) as (run, runner):
            run.kill()
            return bool(select.select([runner], [], [], 30)[0])

    with ThreadPoolExecutor(5) as pool:  # they only wait
        outcomes = [
            pool.submit(stopped, "right"),
            pool.submit(stopped, "right behind a launcher", LAUNCHER),
            pool.submit(stopped, "blocks", BLOCKS="1"),
            pool.submit(orphan_ends, "orphan", BLOCKS="1", MASKS="1"),
            pool.submit(orphan_ends, "orphan behind a launcher", LAUNCHER, BLOCKS="1"),
        ]
    assert [each.result() for each in outcomes] == ["pass", "pass", "hang", True, True]
