/** The settings that a server's errors advise, and how its users name them. */
@NullMarked
package io.millrace.server.internal.advice;

import org.jspecify.annotations.NullMarked;
