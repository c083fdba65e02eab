/**
 * The steps of SQL's analytic functions, which compute each row's result from its key's earlier rows. Not public API.
 */
@NullMarked
package io.millrace.operators.internal.analytic;

import org.jspecify.annotations.NullMarked;
