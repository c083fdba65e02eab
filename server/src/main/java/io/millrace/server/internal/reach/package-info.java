/** What a server's pipelines may reach: the allowed folders, and the named connections. */
@NullMarked
package io.millrace.server.internal.reach;

import org.jspecify.annotations.NullMarked;
