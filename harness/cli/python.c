/* `report`, `compare` and `merge` belong to the reports package. */
#include "harness/cli/commands.h"
#include "harness/support.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The system's packages serve only this one, which a python3 from pyenv or conda may hide. */
static char SYSTEM_PYTHON[] = "/usr/bin/python3";

static bool has_report_modules(char *interpreter) {
    char *arguments[] = {interpreter, "-c",
                         "import importlib.util, sys\n"
                         "sys.exit(not all(map(importlib.util.find_spec, ['jinja2', 'matplotlib', 'scipy'])))",
                         NULL};
    pid_t child = 0;
    int status = 0;
    return posix_spawnp(&child, interpreter, NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static char *find_interpreter(void) {
    const char *chosen = getenv("SPARSEMARK_PYTHON");
    if (chosen && *chosen) {
        return format_text("%s", chosen);
    }
    char *own = beside_program("venv/bin/python3");
    if (access(own, X_OK) == 0) {
        return own;
    }
    free(own);
    bool use_system = !has_report_modules("python3") && has_report_modules(SYSTEM_PYTHON);
    return format_text("%s", use_system ? SYSTEM_PYTHON : "python3");
}

void command_python(int argc, char **argv) {
    /* The slash keeps a program named python, as in /usr/bin, from passing for the folder. */
    char *package = find_resource("python/", "../share/sparsemark/python");
    const char *search = getenv("PYTHONPATH");
    setenv("PYTHONPATH", search && *search ? format_text("%s:%s", package, search) : package, 1);
    /* A file such as csv.py in the working folder must not stand in for a module. */
    setenv("PYTHONSAFEPATH", "1", 1);
    char **arguments = allocate((size_t)argc + 4, sizeof *arguments);
    arguments[0] = find_interpreter();
    arguments[1] = "-B"; /* bytecode left in an installation would outlive its removal */
    arguments[2] = "-m";
    arguments[3] = "sparsemark_reports";
    memcpy(arguments + 4, argv + 1, (size_t)(argc - 1) * sizeof *argv);
    execvp(arguments[0], arguments);
    die(EXIT_USAGE, "cannot run %s: %s; %s needs Python 3, which SPARSEMARK_PYTHON can name", arguments[0],
        strerror(errno), argv[1]);
}
