/** Reads JSON with the place of every value, and holds it to a JSON Schema. */
@NullMarked
package io.millrace.query.internal.json;

import org.jspecify.annotations.NullMarked;
