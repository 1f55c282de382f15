/* The datasets that hold a record's members. */
#ifndef TEMPERED_STORE_FIELDS_H
#define TEMPERED_STORE_FIELDS_H

#include "store/store.h"

struct field {
    const char *name;
    const char *meaning;
    size_t offset;            /**< in struct record */
    const char *const *codes; /**< the names of a one-byte code's values; nullptr for a double */
    int since;                /**< the first format that has it */
};

/** The last is the status, which is written with the checksum. */
extern const struct field record_fields[FIELD_COUNT];

static inline size_t field_size(const struct field *field) { return field->codes ? sizeof(uint8_t) : sizeof(double); }

#endif
