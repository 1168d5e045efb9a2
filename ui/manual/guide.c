#include "ui/manual/guide.h"

const char lw_tagline[] = "port serial C to the GPU, and learn how";

const char lw_introduction[] =
    "loopwright finds the loops of a serial C program that can run on a GPU, explains each verdict, writes a "
    "port in CUDA, Vulkan, OpenACC or OpenMP, and checks that its results are the same.";

const char lw_input_meaning[] =
    "INPUT is C files or a folder, then `-p BUILD_DIR` if there is a compile_commands.json, and last "
    "`-- CFLAGS...` (`-I`, `-D`, `-std=` and `-l`, as for cc). Give all of a program's files.";

const lw_definition lw_first_steps[] = {
    {"heat.c -- -lm", "Look around, with guidance"},
    {"analyze heat.c", "Print a verdict on every loop"},
    {"port -o heat-cuda heat.c -- -lm", "Write a port"},
    {"verify --emulated heat-cuda -- 48 20", "Check its results without a GPU"},
    {0},
};

const lw_definition lw_exit_statuses[] = {
    {"0", "done"},
    {"1", "the results differ, `check` found an error, or a cell failed"},
    {"2", "bad usage or input"},
    {"3", "the results are the same, but no kernel ran"},
    {0},
};

const lw_definition lw_environment[] = {
    {"NO_COLOR", "If set, nothing is coloured."},
    {"VISUAL, EDITOR", "The editor that the screen opens."},
    {"XDG_STATE_HOME", "Where preferences are kept; the default is ~/.local/state."},
    {"LW_TRACE", "If 1, a port prints each launch, transfer and fall-back to the host."},
    {"LW_CHECK", "If 1, a port runs each kernel beside its loop, and stops at the first difference."},
    {0},
};

const lw_definition lw_known_files[] = {
    {".loopwright/", "The store: this project's decisions, profiles and runs. `--store` names another."},
    {"$XDG_STATE_HOME/loopwright/", "Your tier, and the lessons that you have met."},
    {0},
};

static const lw_guide guides[] = {
    {"",
     "The screen ranks the loops by what they would gain, and shows each one's source and reasons. From it "
     "you can choose loops, write the port and verify it. `?` lists the keys, and `q` quits.",
     {{"heat.c -- -lm", "Open a program"},
      {"--tier novice heat.c -- -lm", "Be led through it step by step"}}},
    {"analyze",
     "A loop is parallel, a reduction, guarded (parallel if a test before it passes), serial or unknown. "
     "Each id in brackets has a lesson, which `loopwright explain ID` shows. No file is created.",
     {{"analyze heat.c", "List the verdicts"},
      {"analyze --tier novice heat.c", "Say it in plain words"},
      {"analyze --json heat.c -- -DNDEBUG", "Print JSON, with a compiler flag"}}},
    {"explain",
     "A lesson gives an idea, code before and after, and when it does not apply. FILE:LINE names the "
     "outermost loop that starts on that line.",
     {{"explain", "List the lessons"},
      {"explain may-overlap", "Read one"},
      {"explain heat.c:20 heat.c", "See why a loop has its verdict"}}},
    {"learn",
     "In each step you predict a verdict or edit a small program, and the analyser checks it. The course "
     "resumes where you left off, and `help` lists what you can type.",
     {{"learn", "Begin, or go on"}, {"learn --list", "See the steps"}, {"learn 5", "Go to a step"}}},
    {"apply",
     "ADVICE is an id that `analyze` gave in brackets for that loop; `--port` applies the whole port "
     "instead, and `--decisions` your stored decisions, as `#pragma lw`. Your files change only with "
     "`--write`, and `--undo` restores them. Advice that would change "
     "the results is never applied.",
     {{"apply scan sums.c:4 sums.c", "See the change"},
      {"apply --write scan sums.c:4 sums.c", "Make it"},
      {"apply --undo", "Take it back"}}},
    {"check",
     "An error is certain, and has a witness. What cannot be proven is a warning, and what is not modelled "
     "gets a note. `apply` makes the fixes that it offers.",
     {{"check heat.c -- -fopenmp", "Check a file as it is built"},
      {"check --sarif heat.c", "Print the findings for a code review tool"}}},
    {"decisions",
     "The screen saves its decisions in the same store. They survive edits elsewhere, and one whose loop has "
     "changed is set aside until that loop comes back.",
     {{"decisions reject heat.c:11 heat.c", "Keep a loop on the host"},
      {"decisions heat.c", "List the decisions"},
      {"decisions undo heat.c", "Take back the last one"}}},
    {"port",
     "Your own files are not changed. In DIR, `make` builds the port for a GPU and `make emulated` for the "
     "CPU, on a machine that need not have loopwright. Each original loop stays as the fall-back.",
     {{"port -o heat-cuda heat.c -- -lm", "Port the loops that pay"},
      {"port --loop heat.c:20 -o one-loop heat.c -- -lm", "Port just one"}}},
    {"verify",
     "Both programs get ARGS. Their output, exit status and written files are compared: text exactly, and "
     "real numbers within a tolerance. Only the input that you give is checked.",
     {{"verify --emulated heat-cuda -- 48 20", "Check a small case without a GPU"},
      {"verify heat-cuda -- 2048 500", "Check and time a large one on the GPU"}}},
    {"tune",
     "Each variant is built, checked against the original and timed. One that wins clearly becomes a stored "
     "decision, and a kernel that loses to its loop is dropped. With no GPU the variants are only verified; "
     "`make tune` in a port's folder does the same on another machine.",
     {{"tune --budget 5 --args '48 20' heat.c -- -lm", "Search for five seconds"}}},
    {"live",
     "The program stops at a launch of the kernel. Each save of the kernel, and each change of its block, is "
     "compiled, run on a snapshot, compared with the original loop and timed. `keep` writes it into the "
     "port, and `go` lets the program go on with it. Without a terminal, it reads commands as lines.",
     {{"live --list heat-cuda", "List the kernels"},
      {"live --kernel heat.c:20 --launch 5 heat-cuda -- 48 20", "Hold the fifth step"}}},
    {"compare",
     "Measured times come from the stored runs that share the latest one's arguments. With no GPU, "
     "`--measure` checks "
     "the GPU's targets on the emulation, and times only the CPU's threads.",
     {{"compare --loop heat.c:20 heat.c -- -lm", "Read the CUDA beside the directives"}}},
    {"report",
     "The outcome comes first, then the loops, the charts, what was verified and what is left to do. Give it "
     "the "
     "options that you gave `port`, since only a run of the very same port counts as evidence.",
     {{"report -o heat.html heat.c -- -lm", "One file to hand on"},
      {"report -o heat.md --tier expert heat.c -- -lm", "Markdown, with everything"}}},
    {"import",
     "A port's folder stands alone. Copy it to a machine with a GPU, run `make check ARGS=...` there, and "
     "bring back the results file that it names.",
     {{"import results.json", "Store a run from a cluster"}}},
    {"runs",
     "`verify` and `import` store a run each, with its outcome, times and device.",
     {{"runs", "List them"},
      {"runs 1", "Show the first"},
      {"runs compare 1 2", "See what changed between two"},
      {"runs timeline", "Draw the latest on a GPU"}}},
    {"graph",
     "In the terminal a large graph is folded to its 100 heaviest nodes. A file has all of it.",
     {{"graph heat.c:20 heat.c", "One loop's dependences"},
      {"graph calls -o calls.svg heat.c", "The calls, weighted by time"}}},
    {"kernels",
     "The figures are estimates unless they say that they were measured. Registers come from a run on a GPU, "
     "or from `--compile`, which takes nvcc but no GPU.",
     {{"kernels heat.c", "Every loop in the plan"},
      {"kernels --tier expert --loop heat.c:20 heat.c", "One, in full"}}},
    {"profile",
     "Until then, a size that is known only at run time is assumed. A copy of the program is built and run, "
     "so give it the arguments that matter to you.",
     {{"profile --args '256 50' heat.c -- -lm", "Time each loop"},
      {"profile --args '32 2' --watch heat.c:20 heat.c -- -lm", "Look for a conflict in one"}}},
    {"calibrate",
     "Until then, estimates are for an NVIDIA H200. Measuring a GPU takes nvcc.",
     {{"calibrate -o device.json", "Measure a compute node, to import it elsewhere"},
      {"calibrate --host-only", "Measure a machine that has no GPU"}}},
    {"bytecode",
     "The file holds array operations in their text form. They are fused, compiled and run, and each `sync` "
     "prints "
     "an array. The engine is CUDA's if there is a GPU, and otherwise the CPU's.",
     {{"bytecode --check distances.lwb", "Only look for mistakes"},
      {"bytecode --explain distances.lwb", "See what was fused, and the kernels"}}},
    {"cells",
     "A cell holds serial C or CUDA C++: definitions, statements, or a whole program. Definitions and data "
     "last "
     "from cell to cell. In a plain file, a line `// %%` starts each cell, and a cell `%help` lists the "
     "magics. "
     "Without a GPU, CUDA runs on the CPU emulation. The exit status is 1 if a cell fails.",
     {{"cells heat.c -- -lm", "Run a file as one cell"},
      {"cells -o done.ipynb heat.ipynb", "Run a notebook, and keep its outputs and plots"}}},
    {"jupyter",
     "The kernel is named `loopwright`, and needs a Python with ipykernel. It is put in Jupyter's folder for "
     "this "
     "user, or under JUPYTER_DATA_DIR.",
     {{"jupyter install", "Register the kernel"}}},
    {"dump",
     "This is for finding where an answer comes from. The form of what it prints may change.",
     {{"dump effects heat.c", "See what each function reads and writes"}}},
};

const lw_guide *lw_guide_to(const lw_command *command)
{
    static const lw_guide none = {.details = ""};
    for (size_t i = 0; i < G_N_ELEMENTS(guides); i++)
        if (g_str_equal(guides[i].command, command->name))
            return &guides[i];
    return &none;
}
