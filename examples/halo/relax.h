#ifndef HALO_RELAX_H
#define HALO_RELAX_H

/* One Jacobi step. Both arrays have `rows` rows between two rows of halo; the first and last columns are
 * fixed. */
void relax(float *next, const float *now, int rows, int columns);

#endif
