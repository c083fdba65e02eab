/** Turns a statement into steps of a pipeline. */
@NullMarked
package io.millrace.query.internal.plan;

import org.jspecify.annotations.NullMarked;
