package io.millrace.server.internal;

import io.millrace.endpoints.internal.Servers;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.ValidateResponse;
import io.millrace.server.internal.check.Checker;
import io.millrace.server.internal.reach.FileGuard;
import java.nio.file.Path;

/** Checks pipeline files with no server, against the files that this process can read. */
public final class Offline {
    private Offline() {}

    public static ValidateResponse validate(ValidateRequest request, Servers servers) {
        return new Checker(Path.of(""), () -> servers, FileGuard.OPEN).validate(request);
    }
}
