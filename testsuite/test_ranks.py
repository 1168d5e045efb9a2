"""Ports for several GPUs, on a real MPI. Each rank has an emulated device, or all share the one GPU."""

import re
import shutil

import pytest
from conftest import INPUTS, assert_same_output, each_device, run
from test_checker import query

MODELS, HABITS = INPUTS / "ranks/models.c", INPUTS / "ranks/habits.c"
# Shared memory alone, so that nothing looks for a network.
MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_btl": "self,vader",
       "OMPI_MCA_pml": "ob1"}

pytestmark = [pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI, and mpirun is not on PATH"),
              pytest.mark.unsanitized]


def port_of(lw, source):
    return lw.port(source, options=("--all", "--target", "cuda-mpi"))


def on_ranks(port, ranks, *arguments, gpu=False, env=None, **options):
    return run("mpirun", "--oversubscribe", "-n", ranks, port.build(gpu), *arguments, cwd=port.folder.parent,
               env={**MPI, "OMPI_MCA_orte_tmpdir_base": str(port.folder), "LW_TRACE": "1", **(env or {})}, **options)


def matching(port, ranks, *arguments, stdin="", **options):
    """Returns the trace."""
    done = on_ranks(port, ranks, *arguments, stdin=stdin, **options)
    assert_same_output(run(port.original(), *arguments, cwd=port.folder.parent, stdin=stdin).stdout, done.stdout, 1e-9)
    return done.stderr


def figure(trace, name):
    """For each rank."""
    return [int(value) for value in re.findall(rf"^lw: rank \d+ .*\b{name} (\d+)", trace, re.MULTILINE)]


def line_of(source, mark):
    return next(number for number, line in enumerate(source.read_text().split("\n"), 1) if f"/* {mark}" in line)


@each_device
@pytest.mark.parametrize(("ranks", "size", "env"), [
    (1, 19, {}), (2, 19, {}), (3, 20, {"LW_CHECK": "1"}), (4, 19, {"LW_RANK_GRID": "2x2"}), (8, 19, {}),
    (8, 21, {"LW_RANK_GRID": "2x2x2"}), (8, 2, {})])
def test_the_models_match_with_every_loop_shared(lw, ranks, size, env, gpu):
    trace = matching(port_of(lw, MODELS), ranks, size, env=env, gpu=gpu)
    assert "lw: whole" not in trace and not re.search(r"lw: host \S+ (?!empty)", trace)
    assert len(figure(trace, "sent")) == ranks
    if "LW_RANK_GRID" in env:
        cuts = (env["LW_RANK_GRID"] + "x1")[:5]
        assert f"models.c:{line_of(MODELS, 'heat3')} {cuts}\n" in trace


def test_messages_may_be_packed_on_the_device(lw):
    assert "lw: send 1 " in matching(port_of(lw, MODELS), 3, 13, env={"LW_MPI_BUFFERS": "device"})


@each_device
def test_a_step_sends_the_halos_and_a_rank_holds_its_share(lw, gpu):
    port, n = port_of(lw, MODELS), 66
    short, long = (matching(port, 8, n, "heat3", steps, gpu=gpu) for steps in (4, 6))
    each_step = [(more - fewer) / 2 for fewer, more in zip(figure(short, "sent"), figure(long, "sent"), strict=True)]
    plane = 8 * ((n - 2) * n - 2)  # its inner rows, without the first and the last point
    assert each_step == [plane, *[2 * plane] * 6, plane]
    assert max(figure(long, "device")) < 2 * 8 * n**3 / 4
    assert figure(long, "gathered") == [0] * 8
    launches = long.count(f"models.c:{line_of(MODELS, 'heat3')}\n")
    assert launches == 3 * 6, "each step should launch the interior and then two faces"


def test_a_periodic_grid_and_a_sparse_matrix_send_only_what_is_read(lw):
    port, n = port_of(lw, MODELS), 24
    assert set(re.findall(r"^lw: send (\d+ \d+)", matching(port, 4, n, "react"), re.M)) == {
        f"{peer} {2 * 8 * n}" for peer in (1, 3)}
    assert set(re.findall(r"^lw: send (\d+ \d+)", matching(port, 4, n, "gradients"), re.M)) == {f"1 {8 * n}"}


def test_an_element_loop_sends_only_the_sums_of_the_nodes_that_two_ranks_have(lw):
    port = port_of(lw, MODELS)
    few, many = (matching(port, 3, n, "elements") for n in (30, 300))
    assert f"models.c:{line_of(MODELS, 'assembly')} 1x1x3\n" in many
    assert figure(few, "sent") == figure(many, "sent") and min(figure(many, "sent")) > 0


def test_a_directive_chooses_the_axes_that_are_cut(lw):
    lines, line = MODELS.read_text().split("\n"), line_of(MODELS, "heat3")
    lines.insert(line - 1, "#pragma lw distribute(j, k)")
    assert f"input.c:{line + 1} 1x2x2\n" in matching(port_of(lw, "\n".join(lines)), 4, 12, "heat3")
    lw("port", "--all", "-o", "for-one", "input.c")
    lw.write("input.c", "\n".join(lines).replace("distribute(j, k)", "distribute(t)"))
    assert "`t` is not the index of a loop" in lw("port", "--all", "-o", "refused", "input.c", status=2).stderr


@each_device
def test_files_and_clocks_are_used_once_and_what_is_not_shared_says_why(lw, gpu):
    port = port_of(lw, HABITS)
    trace = matching(port, 3, stdin="700 1.5\n", gpu=gpu)
    assert (lw.folder / "log.txt").read_text() == "one line\n" * 2  # the port's, and the original's
    reasons = ("keeps the place of an extreme", "may update the same", "whose rows lie apart", "also holds pointers")
    for reason in reasons:
        assert re.search(rf"lw: whole \S+:{line_of(HABITS, 'whole: ' + reason)} .*{reason}", trace)
    assert re.search(rf"lw: whole \S+:{line_of(HABITS, 'parts that')} .*are not apart", trace)
    assert "a result starts as a NaN" in trace


def test_a_failure_ends_the_job_with_its_message(lw):
    port = port_of(lw, HABITS)
    assert on_ranks(port, 3, status=3).stderr.count("give a size and a factor") == 1
    assert "rank 1 has left the program" in on_ranks(port, 3, 1, stdin="50 1\n", status=70).stderr
    assert "no room" in on_ranks(port, 2, stdin="5000 1\n", env={"LW_DEVICE_MEMORY": "9000"}, status=70).stderr
    assert "product is the 2 ranks" in on_ranks(port, 2, stdin="9 1\n", env={"LW_RANK_GRID": "3"}, status=70).stderr


def test_verify_runs_it_on_as_many_ranks_as_are_asked_for(lw):
    port = port_of(lw, MODELS)
    port.build()
    done = lw("verify", "--emulated", port.folder, "--", 12, "heat2", env={**MPI, "LW_RANKS": "2"})
    assert "On 2 ranks" in done.stdout
    assert query(lw, "SELECT rank, bytes_sent > 0, compute_seconds > 0 FROM ranks") == [(0, 1, 1), (1, 1, 1)]


@pytest.mark.parametrize(("call", "words"),
                         [('open("x", 0)', "Use fopen"), ("plot(a)", "Add the file that defines it")])
def test_a_call_that_could_part_the_ranks_is_refused(lw, call, words):
    lw.write("input.c", "#include <fcntl.h>\nint plot(double *); double a[99];\n"
                        f"int main(void) {{ for (int i = 0; i < 99; i++) a[i] = i;\nreturn {call}; }}\n")
    error = lw("port", "--target", "cuda-mpi", "--all", "-o", "out", "input.c", status=2).stderr
    assert f"input.c:4 calls {call[:4]}" in error and words in error
    assert not (lw.folder / "out").exists()


@pytest.mark.nvcc
def test_nvcc_builds_it_and_with_no_gpu_the_ranks_run_the_original_loops(lw):
    port = port_of(lw, HABITS)
    port.build(gpu=True, settings=["ARCH=-arch=sm_90"])
    assert "no-device" in matching(port, 2, stdin="40 2\n", gpu=True, env={"CUDA_VISIBLE_DEVICES": ""})
