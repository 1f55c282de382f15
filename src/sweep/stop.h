/* Why a process is to stop early: a signal, or its time limit. One that then does not end in good time is ended. */
#ifndef TEMPERED_SWEEP_STOP_H
#define TEMPERED_SWEEP_STOP_H

enum stop {
    STOP_NONE,
    STOP_SIGNAL,  /**< TERM, INT or USR2 */
    STOP_WARNING, /**< USR1, which Slurm sends before an allocation ends */
    STOP_TIME,
};

/** How long a process that is to stop may take over it. */
enum patience {
    PATIENCE_PREPARING = 2, /**< there is nothing to save yet */
    PATIENCE_WORKING = 25,  /**< just under the time that Slurm usually allows between TERM and KILL */
    PATIENCE_WATCHING = 30, /**< for the process that waits for the ranks */
};

/** Catches the signals. `seconds` may be infinite. Only a process that `speaks` says why it was ended. */
void stop_listen(double seconds, bool speaks);
void stop_set_patience(enum patience seconds);

enum stop stop_cause(void);
double stop_seconds_left(void);

#endif
