/* Terms: the index that finds links by a tag, or by a URL that no claim covers. Like a claim, a row
 * counts only if its link agrees. Steps of a db_operation. */
#pragma once

#include "base/digest.h"
#include "store/link.h"

/* What terms are filed under. */
md5_digest link_term_url_digest(str url);
md5_digest link_term_tag_digest(str tag);

/* Adds the terms of these links, where they are missing. */
void link_terms_insert(db *conn, const link_record *const *links, size_t count);

void link_terms_delete(db *conn, const link_record *link);
