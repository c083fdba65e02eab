/** Plans MATCH_RECOGNIZE. Not public API. */
@NullMarked
package io.millrace.query.internal.pattern;

import org.jspecify.annotations.NullMarked;
