/* OpenMP's library as it is on one thread. As with omp.h, tasks see no bodies. */
#ifndef TORNADO_TESTS_ONE_THREAD_H
#define TORNADO_TESTS_ONE_THREAD_H

int omp_get_thread_num(void);
int omp_get_num_threads(void);

#endif
