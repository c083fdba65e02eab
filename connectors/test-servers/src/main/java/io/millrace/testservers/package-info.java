/** Real servers on loopback, which tests start, kill and stop. */
@NullMarked
package io.millrace.testservers;

import org.jspecify.annotations.NullMarked;
