"""Work that several tests, or both runs of .ci/run, would repeat to the byte is done once.

What is kept lies in the folder $LW_MEMO, which lasts for one run of pytest or of .ci/run.
"""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

Result = TypeVar("Result")


def once(inputs: object, work: Callable[[], Result]) -> Result:
    """The result of work(), which must depend on nothing but `inputs`. A failure is not kept."""
    path = Path(os.environ["LW_MEMO"], hashlib.sha256(repr(inputs).encode()).hexdigest())
    if path.exists():
        return cast(Result, pickle.loads(path.read_bytes()))
    result = work()
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        pickle.dump(result, file)
    os.replace(file.name, path)
    return result


def sums_of(folder: Path) -> dict[str, str]:
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in sorted(folder.rglob("*")) if path.is_file()}


def build_once(folder: Path, settings: object, build: Callable[[], object]) -> None:
    """Calls build(), unless a folder with the same bytes has been built: this one then gets what that one got."""
    before = sums_of(folder)

    def products() -> dict[str, tuple[bytes, int]]:
        build()
        return {name: ((folder / name).read_bytes(), (folder / name).stat().st_mode)
                for name, digest in sums_of(folder).items() if digest != before.get(name) and not name.endswith(".o")}

    for name, (data, mode) in once((before, settings), products).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(mode)
