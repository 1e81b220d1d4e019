"""Has the system end a worker as soon as its parent has gone, however the parent ended.

No Python code can do that: a worker that is stuck in one call into C runs no thread and no signal handler.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x0101

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only the field that is set named."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    def start_tied(command: Sequence[str], **options: Any) -> tuple[subprocess.Popen[bytes], int]:
        """The process, and its lifeline: the only handle of a job that kills its members when it is closed."""
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW  # Ctrl-C reaches the parent alone
        process = subprocess.Popen([*command, "0"], creationflags=flags, **options)
        job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        member = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, process.pid))
        _kernel.AssignProcessToJobObject(job, member)
        _kernel.CloseHandle(member)
        return process, job.value or 0

    def cut(lifeline: int) -> None:
        _kernel.CloseHandle(wintypes.HANDLE(lifeline))

    def hold(lifeline: int) -> None:
        """The job needs nothing from the worker."""

else:

    def start_tied(command: Sequence[str], **options: Any) -> tuple[subprocess.Popen[bytes], int]:
        """The process, and its lifeline: a pipe that nothing is written to. Its other end is the last argument."""
        import fcntl

        reader, lifeline = os.pipe()
        theirs = fcntl.fcntl(reader, fcntl.F_DUPFD_CLOEXEC, 3)  # a closed standard stream would lend its number
        os.close(reader)
        try:  # in a session of its own, so that Ctrl-C reaches the parent alone
            process = subprocess.Popen([*command, str(theirs)], pass_fds=[theirs], start_new_session=True, **options)
        except BaseException:
            os.close(lifeline)
            raise
        finally:
            os.close(theirs)
        return process, lifeline

    def cut(lifeline: int) -> None:
        os.close(lifeline)

    def hold(lifeline: int) -> None:
        """In the worker: the closing of the pipe raises SIGIO, which ends the process."""
        import fcntl
        import select

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        if sys.platform != "linux":  # elsewhere the default is to ignore it
            import ctypes

            libc = ctypes.CDLL(None)
            libc.signal(signal.SIGIO, libc._exit)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        closed = select.poll()
        closed.register(lifeline, select.POLLIN)
        if closed.poll(0):
            os._exit(0)
