/** Addresses, logins, requests and positions for servers that take JSON documents over HTTP. */
@NullMarked
package io.millrace.connectors.http.internal;

import org.jspecify.annotations.NullMarked;
