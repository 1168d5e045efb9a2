/* The terms that a novice does not know, and what each means. Any view may use a term freely: whoever shows a
 * finished page to a novice calls lw_explain_terms on it, once. */
#ifndef LW_UI_VIEWS_GLOSSARY_H
#define LW_UI_VIEWS_GLOSSARY_H

#include "ui/views/page.h"

/* The terms that one reader has had explained. All zeros is a reader who has met none. */
typedef struct {
    uint64_t terms;
} lw_explained;

/* Puts a faint line that defines a term below the first paragraph of prose that uses it, unless `explained`
 * has the term, and adds it there. Pass one `explained` for all the pages of a document, or null for a page
 * that is read alone. */
void lw_explain_terms(lw_page *page, lw_explained *explained);

/* Every term with its meaning. */
void lw_describe_glossary(lw_page *page);

#endif
