"""Structure files and trajectories."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import at_least, instance, integer, wrong_type
from ._cells import flags_in, one_cell_fields, three_flags
from ._errors import Error, FileError, InvalidArgument
from ._types import CellLike, PbcLike

_NO_END = (1 << 63) - 1


@dataclass(eq=False)
class Frame:
    """One configuration of a file. Pass it to any search in place of the points, and it brings its cell along.

    Attributes
    ----------
    positions : ndarray (n, 3) of float64
        Cartesian, in file order, and not wrapped into the cell.
    cell : ndarray (3, 3) of float64
        One vector a row. It is all zeros if the file gives no cell.
    pbc : ndarray (3,) of bool
        Which cell vectors are periodic.
    species : ndarray (n,) of str, or None
        Each atom's element, type or name, if the file gives one.
    ids : ndarray (n,) of int64, or None
        Each atom's id, if an XYZ or LAMMPS file gives one.
    dimensions : int
        2 or 3. In two dimensions z is open, and the same for all atoms.
    number : int
        The frame's place in the file, from 0.
    """

    positions: NDArray[np.float64]
    cell: NDArray[np.float64]
    pbc: NDArray[np.bool_]
    species: NDArray[np.str_] | None = None
    ids: NDArray[np.int64] | None = None
    dimensions: int = 3
    number: int = 0

    def __len__(self) -> int:
        return len(self.positions)

    def get_pbc(self) -> NDArray[np.bool_]:
        """Return `pbc`. As with ASE's Atoms, this method tells the searches that the points have a cell."""
        return self.pbc


def read(
    path: str | bytes | os.PathLike[str] | os.PathLike[bytes],
    *,
    frames: int | slice | None = None,
    pbc: PbcLike | None = None,
    cell: CellLike | None = None,
    dimensions: int | None = None,
    atom_style: str | None = None,
) -> Iterator[Frame]:
    """Iterate over the frames of a structure file or a trajectory, holding one at a time.

    The format is told from the content: XYZ, extended XYZ, and LAMMPS data files and dumps. A build with chemfiles also
    reads PDB, GRO, CIF, Tinker, DCD, XTC, TRR and NetCDF, whose lengths come in ångström. XYZ and LAMMPS files keep
    their numbers.

    Parameters
    ----------
    path : str or path-like
        A file or a pipe.
    frames : int or slice, optional
        One frame or a range of them, counted from 0. None may be negative. The default is all.
    pbc : bool, str or three bools, optional
        The periodic axes, such as ``"TTF"``, in place of the file's.
    cell : float, three sides or array (3, 3), optional
        Replaces the file's cell vectors, and leaves the positions as they are.
    dimensions : {2, 3}, optional
        In place of what the file suggests.
    atom_style : str, optional
        That of a LAMMPS data file, such as ``"full"``, if the file leaves it in doubt.

    Returns
    -------
    iterator of Frame
        Each frame owns its arrays. The file is closed at the end, or when the iterator is dropped.

    Raises
    ------
    FileError
        At once if the file cannot be opened or recognised, and else on reaching a frame that cannot be read.

    Examples
    --------
    >>> for frame in vicinal.read("run.xtc", frames=slice(100, None, 10)):  # doctest: +SKIP
    ...     pairs = vicinal.radius_neighbors(frame, 3.5)
    """
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise wrong_type("path", path, "a string or a path")
    if b"\0" in (name := os.fsencode(path)):
        raise InvalidArgument("path has a null character")
    if dimensions is not None and (dimensions := integer("dimensions", dimensions)) not in (2, 3):
        raise wrong_type("dimensions", dimensions, "2 or 3")
    flags = None if pbc is None else three_flags(flags_in(pbc), 3)
    if flags is not None and not all(isinstance(each, bool) for each in flags):
        raise wrong_type("pbc", pbc, "one flag for each axis")
    fields = one_cell_fields(cell, None, 3)
    style = "" if atom_style is None else instance("atom_style", atom_style, str)
    reader = _core.open_file(name, _range_of(frames), flags, fields["vectors"] if fields else None, dimensions, style)
    return _frames_of(reader)


def _range_of(frames: Any) -> tuple[int, int, int]:
    if not isinstance(frames, slice):
        start = 0 if frames is None else min(at_least(0, "frames", frames), _NO_END - 1)
        return start, _NO_END if frames is None else start + 1, 1
    return (
        0 if frames.start is None else at_least(0, "frames.start", frames.start),
        _NO_END if frames.stop is None else at_least(0, "frames.stop", frames.stop),
        1 if frames.step is None else at_least(1, "frames.step", frames.step),
    )


def _frames_of(reader: _core.Reader) -> Iterator[Frame]:
    while found := reader.read():
        positions, cell, pbc, (names, types), ids, dimensions, number = found
        species = np.array([name.decode(errors="replace") for name in names])[types] if names else None
        yield Frame(
            positions.reshape(-1, 3),
            np.array(cell),
            np.array(pbc),
            species,
            ids if ids.size else None,
            dimensions,
            number,
        )


def _error(kind: str, message: bytes) -> Error:
    """For the extension. The readers' messages name the options of the command."""
    text = re.sub(r"(?<= )--pbc ([TF]{3})\b", r"pbc='\1'", os.fsdecode(message))
    text = re.sub(r"(?<= )--(pbc|cell|dimensions|atom-style)\b", lambda found: f"`{found[1].replace('-', '_')}`", text)
    return FileError(text) if kind == "FileError" else InvalidArgument(text)
