/** The operator contract, and what operators of every kind share. */
@NullMarked
package io.millrace.operators.internal;

import org.jspecify.annotations.NullMarked;
