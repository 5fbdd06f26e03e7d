"""Writes a search's candidates as a .npy file without NumPy, whose import would add to a whole process's time."""

import struct

Candidate = tuple[float, float, float, float]
"""The frequency in Hz, z, DM and sigma."""


def save(path: str, rows: list[Candidate]) -> None:
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({len(rows)}, 4)}}".ljust(117) + "\n"
    with open(path, "wb") as file:
        file.write(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode())
        file.writelines(struct.pack("<4d", *row) for row in rows)
