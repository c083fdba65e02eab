/** Makes operators from specs. */
@NullMarked
package io.millrace.operators.internal.factory;

import org.jspecify.annotations.NullMarked;
