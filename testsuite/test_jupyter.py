"""The Jupyter kernel, through real clients, from a program that stands far from the checkout."""

import json
import shutil

import pytest
from conftest import EXAMPLES, PROGRAM, run
from notebooks import check_course, check_heat

NEEDS = "needs Jupyter's clients, which `./dev test` installs"


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Installs it, and gives the program that it runs."""
    pytest.importorskip("ipykernel", reason=NEEDS)
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    (tmp_path / "my bin").mkdir()
    program = shutil.copy(PROGRAM, tmp_path / "my bin")
    run(program, "jupyter", "install", "--emulated", cwd=tmp_path)
    return program


@pytest.mark.long
@pytest.mark.parametrize("name, check", [("heat", check_heat), ("matmul", check_course)])
def test_the_notebooks_run(kernel, tmp_path, name, check):
    nbclient, nbformat = (pytest.importorskip(module, reason=NEEDS) for module in ("nbclient", "nbformat"))
    notebook = nbformat.read(EXAMPLES / f"{name}.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=180, resources={"metadata": {"path": str(tmp_path)}}).execute()
    nbformat.validate(notebook)
    check([cell for cell in notebook.cells if cell.cell_type == "code"], gpu=False)


def test_the_kernel_goes_on_after_errors_and_interrupts(kernel, tmp_path):
    managers = pytest.importorskip("jupyter_client.manager", reason=NEEDS)
    manager, client = managers.start_new_kernel(kernel_name="loopwright", cwd=str(tmp_path))

    def execute(code):
        printed = []

        def note(message):
            printed.append(message["content"].get("text", ""))
            if "ready" in printed[-1]:
                manager.interrupt_kernel()

        reply = client.execute_interactive(code, output_hook=note, timeout=120, stop_on_error=False)["content"]
        return "".join(printed) if reply["status"] == "ok" else f"{reply['status']}: {reply['evalue']}"

    try:
        assert execute("volatile int counter = 41;") == ""
        assert "cell2:1" in execute("counter = nothing;")
        assert "it was interrupted" in execute('puts("ready"); while (counter) {}')
        assert execute("counter + 1") == "42\n"
        for typed, offered in [("x = coun", "counter"), ("%ver", "%verify")]:
            assert client.complete(typed, reply=True, timeout=60)["content"]["matches"] == [offered]
        ending = "#include <signal.h>\n#include <unistd.h>\nkill(getppid(), SIGTERM); pause(); pause();"
        assert execute(ending).startswith("error")
        assert "all definitions and data are lost" in execute("1")
        assert execute("2") == "2\n"
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def test_it_is_installed_for_this_user_and_removed(lw, monkeypatch):
    pytest.importorskip("ipykernel", reason=NEEDS)
    monkeypatch.delenv("JUPYTER_DATA_DIR", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(lw.folder))
    folder = lw.folder / "jupyter" / "kernels" / "loopwright"
    lw("jupyter", "install")
    assert json.loads((folder / "kernel.json").read_text())["argv"][1:] == [
        str(folder / "kernel.py"), "{connection_file}", str(PROGRAM)]
    lw("jupyter", "uninstall")
    assert not folder.exists()


def test_without_ipykernel_it_says_what_to_do(lw):
    done = lw("jupyter", "install", "--python", "/bin/false", env={"JUPYTER_DATA_DIR": "data"}, status=2)
    assert "python3-ipykernel" in done.stderr
    assert not (lw.folder / "data").exists()
