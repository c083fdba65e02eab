/** The verbs that run or explain a query, a pipe or a pipeline file. */
@NullMarked
package io.millrace.cli.internal.run;

import org.jspecify.annotations.NullMarked;
