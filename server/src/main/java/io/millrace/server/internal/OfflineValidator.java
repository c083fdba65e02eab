package io.millrace.server.internal;

import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.server.internal.access.FileGuard;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.ValidateResponse;
import io.millrace.server.internal.check.PipelineChecker;
import java.nio.file.Path;
import java.util.List;

/** Checks pipeline files with no server, against the files that this process can read. */
public final class OfflineValidator {
    private OfflineValidator() {}

    public static ValidateResponse validate(ValidateRequest request, NamedServers servers, List<Path> geoIp) {
        return new PipelineChecker(Path.of(""), () -> servers, FileGuard.OPEN, geoIp).validate(request);
    }
}
