/** The ring under every interleaving that jcstress can provoke. */
@NullMarked
package io.millrace.stress;

import org.jspecify.annotations.NullMarked;
