"""What pip calls to build the package (PEP 517). It needs only Meson, so it works with no network.

The wheel holds the Python files, the engines' library and the program. With `--config-settings build-dir=DIR` they are
built in that folder, which is kept; otherwise in a temporary one.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
# Files, and Meson's names for them.
BUILT = {"libloopwright-arrays.so": "loopwright-arrays:shared_library", "loopwright": "loopwright:executable"}
SOURCES = ("meson.build", "pyproject.toml", "README.md", "dev", "src", "analyses", "advisors", "profiles", "ui",
           "testsuite", "docs")
Settings = dict[str, str] | None


def _name() -> str:
    version = re.findall(r"^  version: '(.*)',$", (ROOT / "meson.build").read_text(), re.MULTILINE)[0]
    return f"loopwright-{version}"


def _metadata() -> bytes:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = ["Metadata-Version: 2.2", f"Name: {project['name']}", f"Version: {_name().partition('-')[2]}",
             f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}",
             *(f"Requires-Dist: {each}" for each in project["dependencies"])]
    return "\n".join([*lines, ""]).encode()


def _build(folder: Path) -> dict[str, bytes]:
    advice = "On Debian, `./dev build` installs what the build needs. docs/install.md lists it for other systems."
    if not shutil.which("meson"):
        raise SystemExit(f"loopwright: Meson is not installed. {advice}")
    commands = [["compile", "-C", str(folder), *BUILT.values()]]
    if not (folder / "build.ninja").exists():
        commands.insert(0, ["setup", str(folder), str(ROOT), "-Ddebug=false", "-Dwerror=false"])
    # With these pip hides the installed Python packages, of which Meson is one.
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
    for command in commands:
        if subprocess.run(["meson", *command], env=environment).returncode:
            raise SystemExit(f"loopwright: meson {command[0]} failed, as it says above. {advice}")
    return {f"loopwright/{name}": (folder / name).read_bytes() for name in BUILT}


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        built = _build(ROOT / (config_settings or {}).get("build-dir", scratch))
    here, info = ROOT / "src/python", f"{_name()}.dist-info"
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    files = {str(path.relative_to(here)): path.read_bytes() for path in sorted(here.glob("loopwright/**/*.py"))} | built
    files[f"{info}/METADATA"] = _metadata()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: loopwright\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = ("".join(map(_record_line, files, files.values())) + f"{info}/RECORD,,\n").encode()
    path = Path(wheel_directory) / f"{_name()}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in built else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    path = Path(sdist_directory) / f"{_name()}.tar.gz"
    with tarfile.open(path, "w:gz") as archive, tempfile.NamedTemporaryFile() as metadata:
        for name in SOURCES:
            archive.add(ROOT / name, f"{_name()}/{name}",
                        filter=lambda each: None if "__pycache__" in each.name else each)
        metadata.write(_metadata())
        metadata.flush()
        archive.add(metadata.name, f"{_name()}/PKG-INFO")
    return path.name
