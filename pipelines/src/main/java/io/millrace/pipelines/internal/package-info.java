/** What all parts of the module share: the installed connectors, the values of options, and the error for a bad one. */
@NullMarked
package io.millrace.pipelines.internal;

import org.jspecify.annotations.NullMarked;
