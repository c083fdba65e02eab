/** What a tool such as the command or the server needs beside running pipelines: their steps, their journals, and plans for changing them. */
@NullMarked
package io.millrace.engine.tooling;

import org.jspecify.annotations.NullMarked;
