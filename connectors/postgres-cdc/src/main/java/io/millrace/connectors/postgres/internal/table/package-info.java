/** What a captured table is like, and whether it can be captured. */
@NullMarked
package io.millrace.connectors.postgres.internal.table;

import org.jspecify.annotations.NullMarked;
