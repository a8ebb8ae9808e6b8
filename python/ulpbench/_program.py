"""Runs the program, and leaves no process however that ends."""

import os
import signal
import socket
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile

import ulpbench_native

STATUS_UNDECIDED = 3


class Error(ValueError):
    """The program refused an option or an input, or could not finish. No kernel is to blame."""


@dataclass(frozen=True)
class Client:
    """This process's part in a run that calls a function here."""

    greeting: bytes
    serve: Callable[[socket.socket], None]


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str


def run(words: Sequence[str], client: Client | None = None) -> Output:
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with ours, theirs, TemporaryFile() as stdout, TemporaryFile() as stderr:
        ours.settimeout(None)  # whatever socket.setdefaulttimeout was given
        theirs.settimeout(None)
        if client:
            ours.send(client.greeting)
        # In a process group of its own, so that Ctrl-C is left to Python, and to a debugger.
        process = subprocess.Popen(
            [os.environ.get("ULPBENCH") or ulpbench_native.PROGRAM, *words],
            stdin=theirs.fileno() if client else subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            process_group=0,
        )
        try:
            theirs.close()
            if client:
                client.serve(ours)
            status = process.wait()
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        stdout.seek(0)
        stderr.seek(0)
        output = Output(*(file.read().decode(errors="replace") for file in (stdout, stderr)))
    if status < 0:
        raise Error(f"ulpbench was ended by a signal: {signal.strsignal(-status)}")
    if status > STATUS_UNDECIDED or not output.stdout:
        raise Error(output.stderr.replace("\n  ", " ").strip().removeprefix("ulpbench: "))
    return output
