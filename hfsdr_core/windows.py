"""What Windows does not do for a file unless it is asked. On other systems these do nothing."""

import sys
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    _HIDDEN, _NOT_INDEXED = 0x2, 0x2000
    _ACCESS_LIST = 0x4  # DACL_SECURITY_INFORMATION
    _LONGEST_DESCRIPTOR = 2**17  # an access list has at most 64 KiB

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _security = ctypes.WinDLL("advapi32", use_last_error=True)

    def hide(folder: Path) -> None:
        """Hide a folder from Explorer and from its search, as a leading dot does elsewhere."""
        _kernel.SetFileAttributesW(str(folder), _HIDDEN | _NOT_INDEXED)

    def copy_permissions(source: Path, destination: Path) -> None:
        """Give a file another's access list in place of its folder's, or raise OSError."""
        wanted = _access_list(source)
        if wanted in (None, _access_list(destination)):
            return
        if not _security.SetFileSecurityW(str(destination), _ACCESS_LIST, wanted):
            raise ctypes.WinError(ctypes.get_last_error())

    def _access_list(path: Path) -> bytes | None:
        """Return None on a disk that keeps no permissions, such as a memory stick."""
        buffer, size = ctypes.create_string_buffer(_LONGEST_DESCRIPTOR), ctypes.c_ulong()
        arguments = _ACCESS_LIST, buffer, _LONGEST_DESCRIPTOR, ctypes.byref(size)
        return buffer.raw if _security.GetFileSecurityW(str(path), *arguments) else None

else:

    def hide(folder: Path) -> None:
        """Do nothing, as the folder's name hides it."""

    def copy_permissions(source: Path, destination: Path) -> None:
        """Do nothing, as a file is created with its mode."""
