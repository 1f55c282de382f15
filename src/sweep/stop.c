#include "sweep/stop.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

/* An INT sooner than this after the last is the same one, sent to the process and to its group. */
static constexpr double ECHO_SECONDS = 0.2;

static atomic_int cause, patience = PATIENCE_PREPARING;
static _Atomic double interrupted = INFINITY;
static double deadline = INFINITY;
static bool speaker;

/* Results are as safe as after a kill. */
static void leave(void) {
    const bool hopeless = cause == STOP_TIME && patience == PATIENCE_PREPARING;
    const char *text = hopeless ? "tempered: no progress: the time limit passed before any task could begin\n"
                                : "tempered: stopped; run it again to resume\n";
    if (speaker)
        (void)!write(STDERR_FILENO, text, strlen(text));
    _exit(hopeless ? STATUS_FAILED : STATUS_STOPPED);
}

static void catch_signal(int number) {
    int none = STOP_NONE;
    const bool again = number == SIGINT && clock_seconds() > interrupted + ECHO_SECONDS;
    if (number == SIGINT)
        interrupted = clock_seconds();
    if (atomic_compare_exchange_strong(&cause, &none,
                                       number == SIGALRM   ? STOP_TIME
                                       : number == SIGUSR1 ? STOP_WARNING
                                                           : STOP_SIGNAL))
        alarm((unsigned)patience);
    else if (number == SIGALRM || again)
        leave();
}

void stop_listen(double seconds, bool speaks) {
    static const int numbers[] = {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGALRM};
    speaker = speaks;
    deadline = clock_seconds() + seconds;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = catch_signal, .sa_flags = SA_RESTART}, nullptr);
    const long microseconds = isfinite(seconds) ? lround(fmax(1, 1e6 * seconds)) : 0;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}}, nullptr);
}

void stop_set_patience(enum patience seconds) {
    patience = (int)seconds;
    if (cause != STOP_NONE)
        alarm(seconds);
}

enum stop stop_cause(void) { return (enum stop)cause; }

double stop_seconds_left(void) { return deadline - clock_seconds(); }
