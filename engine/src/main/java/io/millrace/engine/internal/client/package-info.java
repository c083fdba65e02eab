/** The settings of servers' clients, and their secrets. */
@NullMarked
package io.millrace.engine.internal.client;

import org.jspecify.annotations.NullMarked;
