#include "cli/sbatch.h"

#include <ctype.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/launch.h"

static constexpr int SITE_BYTES_MAX = 1 << 20;

static void print_word(const char *before, const char *word, const char *after) {
    char *quoted = text_quote(word, '\'', "'\\''");
    printf("%s%s%s", before, quoted, after);
    free(quoted);
}

static void print_path(const char *before, const char *path, const char *after) {
    char *folder = path[0] == '/' ? nullptr : getcwd(nullptr, 0),
         *whole = text_format("%s/%s", folder ? folder : ".", path);
    print_word(before, path[0] == '/' ? path : whole, after);
    free(whole);
    free(folder);
}

/* The scripts are beside a program that is only built, and in the data folder of one that is installed. */
static char *script_path(const char *name) {
    char *program = launch_program(), *beside = text_format("%s/slurm/%s", dirname(program), name);
    char *path = realpath(beside, nullptr);
    free(beside);
    free(program);
    return path ? path : text_format("%s/%s", SLURM_FOLDER, name);
}

/* sbatch reads its options by rules of its own, so the name keeps to plain characters. */
static void print_name(const char *job) {
    const char *slash = strrchr(job, '/'), *name = slash ? slash + 1 : job;
    fputs("#SBATCH --job-name=tempered-", stdout);
    for (int i = 0; i < job_stem_length(name) && i < 40; i++)
        putchar(isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');
    putchar('\n');
}

static void print_request(const struct machine *machine, char *site) {
    const long minutes = lround(ceil(machine->seconds / 60)), day = 24L * 60;
    for (const char *line = nullptr; (line = strsep(&site, "\n"));)
        if (strncmp(line, "#SBATCH ", strlen("#SBATCH ")) == 0)
            puts(line);
    printf("#SBATCH --nodes=%d\n#SBATCH --ntasks-per-node=%d\n#SBATCH --mem=%.0fM\n",
           machine->ranks / machine->ranks_per_node, machine->ranks_per_node, ceil(machine->node_bytes / 0x1p20));
    printf("#SBATCH --time=%ld-%02ld:%02ld:00\n", minutes / day, minutes % day / 60, minutes % 60);
    puts("#SBATCH --requeue\n#SBATCH --open-mode=append\n");
}

static void print_commands(const struct job_arguments *arguments, const char *own_site) {
    char *program = launch_program(), *common = script_path("common.sh");
    print_word("TEMPERED=", program, "\n");
    if (own_site)
        print_path("TEMPERED_SITE=", own_site, "\n");
    print_word("source ", common, " || exit\n");
    print_path("cd ", "", " || exit\nsweep");
    for (size_t i = 0; i < arguments->override_count; i++)
        print_word(" --set ", arguments->overrides[i], "");
    if (arguments->group_size)
        printf(" --group-size %d", arguments->group_size);
    print_word(" \"$@\" -- ", arguments->path, "\n");
    free(common);
    free(program);
}

bool print_sbatch(const struct plan *plan, const struct job_arguments *arguments, struct error *error) {
    const char *named = getenv("TEMPERED_SITE"), *own_site = named && *named ? named : nullptr;
    char *path = own_site ? text_copy(own_site) : script_path("site.sh"), *site = nullptr;
    size_t size = 0;
    const bool ok = text_read_file(path, SITE_BYTES_MAX, &site, &size, error);
    if (ok) {
        printf(
            "#!/bin/bash\n# From `tempered plan --sbatch`, which expects the job to take %s. Submit it with sbatch.\n"
            "# It requeues itself until the job is done. Its arguments go to `tempered run`.\n",
            text_duration(plan->seconds).text);
        print_name(arguments->path);
        print_request(&plan->machine, site);
        print_commands(arguments, own_site);
    }
    free(site);
    free(path);
    return ok;
}
