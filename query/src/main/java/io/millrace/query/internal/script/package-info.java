/** A query's text once it is checked: its inputs, options and windows. */
@NullMarked
package io.millrace.query.internal.script;

import org.jspecify.annotations.NullMarked;
