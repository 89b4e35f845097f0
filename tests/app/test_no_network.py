"""The self-test reads, trains, scores, reports and opens the window. None may open a socket.

The kernel is the judge, so that compiled libraries are held to it as well as Python code.
"""

import platform
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="uses Linux's seccomp"
)

# From here on, the process dies if it makes any socket but a local one, as a desktop uses.
FORBID_SOCKETS = """
import ctypes, resource, struct
LOAD, IF_EQUAL, RETURN, SOCKET, AF_UNIX = 0x20, 0x15, 0x06, 41, 1
KILL, ALLOW = 0x80000000, 0x7FFF0000
steps = [
    (LOAD, 0, 0, 0), (IF_EQUAL, 0, 3, SOCKET),
    (LOAD, 0, 0, 16), (IF_EQUAL, 1, 0, AF_UNIX),
    (RETURN, 0, 0, KILL), (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
prctl = ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == prctl(SET_SECCOMP, FILTER, program, 0, 0) == 0
"""


def without_sockets(code, *arguments):
    command = [sys.executable, "-c", FORBID_SOCKETS + code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


def test_the_guard_stops_a_process_that_makes_a_socket():
    assert without_sockets("import socket; socket.socket()").returncode == -signal.SIGSYS


def test_the_whole_self_test_passes_without_a_socket():
    ended = without_sockets("import app.main; app.main.main()", "self-test")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "checks passed" in ended.stdout
