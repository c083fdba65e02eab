package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A server's answer.
 *
 * @param body a missing node if it was no JSON
 * @param reason what the server says went wrong, short and with no secret
 */
public record JsonReply(int status, JsonNode body, String reason) {
    public static final int BAD_REQUEST = 400;
    public static final int UNAUTHORIZED = 401;
    public static final int FORBIDDEN = 403;
    public static final int NOT_FOUND = 404;
    public static final int CONFLICT = 409;
    public static final int TOO_LARGE = 413;
    private static final int TIMED_OUT = 408;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int SERVER_ERROR = 500;

    /** Whether the same request may succeed later. */
    public static boolean mayPass(int status) {
        return status >= SERVER_ERROR || status == TIMED_OUT || status == TOO_MANY_REQUESTS;
    }

    /** Whether it may be a proxy's answer, which says nothing of what the server does with the request. */
    static boolean leavesOpen(int status) {
        return status >= SERVER_ERROR || status == TIMED_OUT;
    }

    public boolean isOk() {
        return status / 100 == 2;
    }
}
