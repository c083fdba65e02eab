/** What generated code calls for each row. */
@NullMarked
package io.millrace.query.internal.runtime;

import org.jspecify.annotations.NullMarked;
