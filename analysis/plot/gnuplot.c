#include "analysis/plot/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

/* gnuplot runs backticks and expands @macros before it reads a string's octal escapes. Single quotes are no shelter, as
 * the search for macros loses track of them. */
static void write_quoted(FILE *out, const char *text, size_t length) {
    fputc('"', out);
    for (size_t i = 0; i < length; i++)
        if (strchr("`@\\\"'#", text[i]))
            fprintf(out, "\\0%03o", (unsigned)text[i]);
        else
            fputc(iscntrl((unsigned char)text[i]) ? ' ' : text[i], out);
    fputc('"', out);
}

void gnuplot_text(FILE *out, const char *text) { write_quoted(out, text, strlen(text)); }

/* After a comma or a semicolon if there is one, else at a space, else anywhere but inside a character. */
static size_t line_length(const char *text, size_t width) {
    if (strlen(text) <= width)
        return strlen(text);
    for (int pass = 0; pass < 3; pass++)
        for (size_t length = width; length > width / 4; length--)
            if (text[length] == ' ' && (pass == 2 || text[length - 1] == (pass ? ',' : ';')))
                return length;
    while (((unsigned char)text[width] & 0xC0U) == 0x80U)
        width++;
    return width;
}

size_t gnuplot_lines(FILE *out, const char *text, size_t width) {
    size_t lines = 0;
    do {
        const size_t length = line_length(text, width);
        if (out) {
            fputs(lines ? ".\"\\n\"." : "", out);
            write_quoted(out, text, length);
        }
        text += length + (text[length] == ' ');
        lines++;
    } while (*text);
    return lines;
}

const struct format *gnuplot_format(const char *path) {
    static const struct format formats[] = {
        {".svg", "svg", 96, 1.333, 1.3, 1.3},
        {".png", "pngcairo", 200, 2.083, 2.5, 2.083},
        {".pdf", "pdfcairo", 1, 0.75, 1.8, 0.8},
    };
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
        if (strcasecmp(dot, formats[i].extension) == 0)
            return &formats[i];
    return nullptr;
}

/* Returns an errno. */
static int spawn(FILE *input, const char *path, FILE *messages, int *status) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDERR_FILENO);
    pid_t child = 0;
    char *const arguments[] = {"gnuplot", "--default-settings", "/dev/stdin", nullptr};
    const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure || waitpid(child, status, 0) == child ? failure : errno;
}

bool gnuplot_run(const char *script, const char *path, struct error *error) {
    FILE *input = tmpfile(), *messages = tmpfile();
    if (!input || !messages || fputs(script, input) < 0 || fseek(input, 0, SEEK_SET) != 0)
        die("cannot write a temporary file: %s", strerror(errno));
    int status = 0;
    const int failure = spawn(input, path, messages, &status);
    char said[400] = "";
    if (fseek(messages, 1 - (long)sizeof said, SEEK_END) != 0)
        fseek(messages, 0, SEEK_SET);
    said[fread(said, 1, sizeof said - 1, messages)] = '\0';
    text_flatten(said);
    fclose(input);
    fclose(messages);
    if (failure)
        return fail(error, in_file(nullptr), "cannot run gnuplot: %s; install it, or write a --script to run elsewhere",
                    strerror(failure));
    return status == 0 || fail(error, in_file(nullptr), "gnuplot failed: %s", said);
}
