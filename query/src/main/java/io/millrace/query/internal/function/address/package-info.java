/** The functions of IP addresses. */
@NullMarked
package io.millrace.query.internal.function.address;

import org.jspecify.annotations.NullMarked;
