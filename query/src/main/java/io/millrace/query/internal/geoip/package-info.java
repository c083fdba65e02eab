/** Looks IP addresses up in MaxMind files, which are turned into arrays before the first row. */
@NullMarked
package io.millrace.query.internal.geoip;

import org.jspecify.annotations.NullMarked;
