/* The commands that the Python package carries out. */
#include "cli/cli.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *choose_python(void)
{
    static const char from_set_up[] = MBOT_CHECKOUT "/.venv/bin/python";
    const char *named = getenv("MBOT_PYTHON");
    if (named && *named) return named;
    return access(from_set_up, X_OK) == 0 ? from_set_up : "python3";
}

/* Unlike `-m mbot`, this cannot pick up a file or folder named mbot in the working directory. */
static const char START[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "import importlib.util, runpy\n"
    "if not importlib.util.find_spec('mbot'):\n"
    "    sys.exit(f'mbot: {sys.executable} lacks the Python package mbot; run "
    "experiments/setup.sh, '\n"
    "             'or `pip install ./analysis` and point MBOT_PYTHON at that Python')\n"
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')\n";

/* libmbot is beside the program in a build, and in ../lib once installed. */
static void name_the_library(void)
{
    static const char *const places[] = {"libmbot.so.1", "../lib/libmbot.so.1"};
    char *program = realpath("/proc/self/exe", NULL), path[PATH_MAX];
    const char *folder = program ? dirname(program) : NULL;
    for (size_t i = 0; folder && i < COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, places[i]);
        if (access(path, R_OK) == 0) setenv("MBOT_LIBRARY", path, false);
    }
    free(program);
}

static bool run_module(const char *module, const arguments *given, mbot_error *error)
{
    name_the_library();
    const char **words = mbot_allocate((size_t)given->argc + 3, sizeof *words);
    words[0] = choose_python();
    words[1] = "-c";
    words[2] = START;
    words[3] = module;
    for (int i = 2; i < given->argc; i++) words[i + 2] = given->argv[i];
    execvp(words[0], (char *const *)words);
    mbot_error_set(error, MBOT_FAILED, "cannot start %s: %s; MBOT_PYTHON names the Python to use",
                   words[0], strerror(errno));
    free(words);
    return false;
}

static bool analyze(const arguments *given, mbot_error *error)
{
    return run_module("mbot", given, error);
}

static bool twin(const arguments *given, mbot_error *error)
{
    return run_module("mbot.twin", given, error);
}

static bool serve(const arguments *given, mbot_error *error)
{
    return run_module("mbot.serve", given, error);
}

const command command_analyze = {
    .name = "analyze",
    .synopsis = "COMMAND FILE.h5 [-o OUT]",
    .summary = "Analyse results with the Python package; `mbot analyze --help` lists how.",
    .reads_own_arguments = true,
    .perform = analyze,
};

const command command_twin = {
    .name = "twin",
    .synopsis = "FEED [name=value]...",
    .summary = "Turn a feed of robots' positions into velocity commands, by the swarm model.",
    .reads_own_arguments = true,
    .perform = twin,
};

const command command_serve = {
    .name = "serve",
    .synopsis = "[name=value]...",
    .summary = "Play a rescue game with agents that connect over loopback.",
    .reads_own_arguments = true,
    .perform = serve,
};
