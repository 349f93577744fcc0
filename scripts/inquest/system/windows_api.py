"""The calls into Windows that the standard library lacks. Elsewhere this module is empty."""

from __future__ import annotations

import sys

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE

    CREATE_SUSPENDED = 0x4

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _KERNEL.CreateJobObjectW.restype = _KERNEL.OpenProcess.restype = HANDLE
    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000
    _TERMINATE_SET_QUOTA_AND_RESUME = 0x1 | 0x100 | 0x800
    _FAIL_AT_ONCE, _EXCLUSIVE = 0x1, 0x2
    _LOCK_VIOLATION = 33
    _KILLED = 137

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with a name only for the field that is set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", DWORD),
            ("other_limits", ctypes.c_size_t * 4),
            ("priorities", DWORD * 2),
            ("counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class JobObject:
        """A set of processes, with all that they start. Windows ends them when this process is gone."""

        def __init__(self) -> None:
            self._handle = HANDLE(_checked(_KERNEL.CreateJobObjectW(None, None)))
            limits = _Limits(flags=_KILL_ON_CLOSE)
            _checked(
                _KERNEL.SetInformationJobObject(
                    self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
                )
            )

        def add_and_resume(self, pid: int) -> None:
            """Add a process that was created suspended, so that it has started no other yet."""
            process = HANDLE(_checked(_KERNEL.OpenProcess(_TERMINATE_SET_QUOTA_AND_RESUME, False, pid)))
            try:
                _checked(_KERNEL.AssignProcessToJobObject(self._handle, process))
                ntdll = ctypes.WinDLL("ntdll")
                if status := ntdll.NtResumeProcess(process):
                    raise ctypes.WinError(ntdll.RtlNtStatusToDosError(status))
            finally:
                _KERNEL.CloseHandle(process)

        def kill(self) -> None:
            _KERNEL.TerminateJobObject(self._handle, _KILLED)

        def close(self) -> None:
            handle, self._handle = self._handle, HANDLE()
            _KERNEL.CloseHandle(handle)

    def try_lock(descriptor: int, shared: bool) -> bool:
        """Lock the file's first byte, unless another holds it. `msvcrt.locking` has no shared lock."""
        handle, overlapped = HANDLE(msvcrt.get_osfhandle(descriptor)), ctypes.create_string_buffer(32)
        flags = _FAIL_AT_ONCE if shared else _FAIL_AT_ONCE | _EXCLUSIVE
        if _KERNEL.LockFileEx(handle, flags, 0, 1, 0, overlapped):
            return True
        if ctypes.get_last_error() != _LOCK_VIOLATION:
            raise ctypes.WinError(ctypes.get_last_error())
        return False

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result
