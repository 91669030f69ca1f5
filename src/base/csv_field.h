#ifndef ZONELINE_BASE_CSV_FIELD_H
#define ZONELINE_BASE_CSV_FIELD_H

/* Text as a field of CSV: quoted if it must be, and after a `'` if a spreadsheet would take it for a formula. Returns
 * null if the text can stand as it is. Free it. */
char *csv_field(const char *text);

#endif
