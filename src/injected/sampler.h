#pragma once

#include <signal.h>
#include <stdbool.h>

/* Ignored by default, so a program that resets its handlers, or execs with one pending, comes to no harm. */
#define SAMPLE_SIGNAL SIGURG

/* Joins the profiler on the first call. False if there is none. */
bool sampler_is_active(void);
void sampler_start_thread(void);
void sampler_note_unload(void);
void sampler_note_exit(void);
/* sigaltstack as the program sees it. */
int sampler_swap_program_stack(const stack_t* stack, stack_t* previous);
/* sigaction for SAMPLE_SIGNAL, as the program sees it: its handler gets the signals that are not ours. */
void sampler_swap_program_action(const struct sigaction* action, struct sigaction* previous);

int real_sigaction(int number, const struct sigaction* action, struct sigaction* previous);
