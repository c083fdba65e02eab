/** What a pipeline's steps are made from: row functions, windows and aggregates. */
@NullMarked
package io.millrace.operators;

import org.jspecify.annotations.NullMarked;
