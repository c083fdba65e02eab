/** What the JSON and array functions do for each row. */
@NullMarked
package io.millrace.query.internal.runtime.json;

import org.jspecify.annotations.NullMarked;
