/* The ids of the front end's diagnostics. */
#ifndef LW_FRONT_IDS_H
#define LW_FRONT_IDS_H

#define LW_ERROR_SYNTAX "syntax-error"
#define LW_ERROR_MISSING_HEADER "missing-header"
#define LW_ERROR_NESTED_FUNCTION "nested-function"
#define LW_ERROR_VLA_IN_STRUCT "vla-in-struct"
#define LW_ERROR_NOT_C "not-c"
#define LW_ERROR_EMPTY_FILE "empty-file"
#define LW_ERROR_UNREADABLE_FILE "unreadable-file"
#define LW_ERROR_TOO_DEEP "too-deep"
#define LW_ERROR_TOO_LARGE "too-large"
#define LW_ERROR_BAD_FLAGS "bad-flags"
#define LW_ERROR_PARSER_FAILED "parser-failed"
#define LW_ERROR_BAD_STEERING "bad-steering"

#define LW_NOTE_NO_BUILD_RECORD "no-build-record"
#define LW_NOTE_SEVERAL_MAINS "several-mains"
#define LW_NOTE_OTHER_LANGUAGE "other-language"

#endif
