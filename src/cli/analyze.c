#include "cli/cli.h"

#include <errno.h>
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
    "runpy.run_module('mbot', run_name='__main__')\n";

static bool perform(const arguments *given, mbot_error *error)
{
    const char **words = mbot_allocate((size_t)given->argc + 2, sizeof *words);
    words[0] = choose_python();
    words[1] = "-c";
    words[2] = START;
    for (int i = 2; i < given->argc; i++) words[i + 1] = given->argv[i];
    execvp(words[0], (char *const *)words);
    mbot_error_set(error, MBOT_FAILED, "cannot start %s: %s; MBOT_PYTHON names the Python to use",
                   words[0], strerror(errno));
    free(words);
    return false;
}

const command command_analyze = {
    .name = "analyze",
    .synopsis = "COMMAND FILE.h5 [-o OUT]",
    .summary = "Analyse results with the Python package; `mbot analyze --help` lists how.",
    .reads_own_arguments = true,
    .perform = perform,
};
