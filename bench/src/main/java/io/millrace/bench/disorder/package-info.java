/** Steps that get one key's rows out of order, to show how their cost grows with the number of rows. */
@NullMarked
package io.millrace.bench.disorder;

import org.jspecify.annotations.NullMarked;
