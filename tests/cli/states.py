"""The saved state of an iterative solve, which ends with its count of iterations and a hash."""

import ctypes
import struct

MARK = 500  # a count that no solve reaches shows whether the state was used


def mark_state(path):
    """Adds MARK to the count, and returns what the count was."""
    state = path.read_bytes()
    (saved,) = struct.unpack("d", state[-16:-8])
    marked, hash_of = state[:-16] + struct.pack("d", MARK + saved), ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    hash_of.restype = ctypes.c_uint64
    path.write_bytes(marked + struct.pack("Q", hash_of(marked, ctypes.c_size_t(len(marked)))))
    return saved
