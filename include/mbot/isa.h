/* Which vector kernels to use. All give the same bits. */
#ifndef MBOT_ISA_H
#define MBOT_ISA_H

#include <mbot/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MBOT_ISA_SCALAR, MBOT_ISA_AVX2, MBOT_ISA_AVX512, MBOT_ISA_COUNT } mbot_isa;

const char *mbot_isa_name(mbot_isa isa);
bool mbot_isa_available(mbot_isa isa);

/* The one that the environment variable MBOT_ISA names, or else the widest available. */
bool mbot_isa_choose(mbot_isa *isa, mbot_error *error);

#ifdef __cplusplus
}
#endif

#endif
