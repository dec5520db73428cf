/* Locales in which text is written or compared differently, made on the spot since few are installed. */
#ifndef TORNADO_TESTS_LOCALES_H
#define TORNADO_TESTS_LOCALES_H

#include <locale.h>
#include <stdbool.h>

/* Both have a decimal comma. In Turkish, the capital of "i" is not "I". */
#define GERMAN "de_DE", "ISO-8859-1"
#define TURKISH "tr_TR", "ISO-8859-9"

/* Sets all categories. False without localedef or its sources. The files go in the test's cache directory. */
bool use_locale(const char *name, const char *charset);

#endif
