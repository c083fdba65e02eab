/** Small programs that embed Millrace. */
@NullMarked
package io.millrace.examples;

import org.jspecify.annotations.NullMarked;
