package io.millrace.server.internal.check;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JobOptions;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.access.FileGuard;
import io.millrace.server.internal.api.PipelineFile;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.ValidateResponse;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Compiles pipeline files with what a server lets them reach. Any thread may use it.
 *
 * @param folder where relative paths start
 * @param geoIp the MaxMind files of the pipelines that name none
 */
public record PipelineChecker(Path folder, Supplier<NamedServers> servers, FileGuard files, List<Path> geoIp) {
    private static final int MAX_FILES = 1000;

    public PipelineChecker in(Path other) {
        return new PipelineChecker(other, servers, files, geoIp);
    }

    public PathResolver places() {
        return new PathResolver(folder, servers.get());
    }

    /** Whether a pipeline's MaxMind files have another content than these SHA-256s say. One that can't be read is no news. */
    public boolean hasOtherGeoIpFiles(Flow flow, List<String> applied) {
        try {
            return !applied.isEmpty()
                    && !applied.equals(
                            host(SourceHistory.NONE).geoIpFiles(flow.geoIpPaths(places()::resolve)).files().stream()
                                    .map(ReferenceFile::sha256)
                                    .distinct()
                                    .toList());
        } catch (IOException | IllegalArgumentException unreadable) {
            return false;
        }
    }

    public ValidateResponse validate(ValidateRequest request) {
        ValidateResponse.Builder response = ValidateResponse.newBuilder();
        for (CheckedFile file : readAll(request.getFilesList())) {
            response.addFiles(file.validation(probe(file, file.flow(), host(SourceHistory.NONE), open -> {})));
        }
        return response.build();
    }

    /** Of two files with one name, the second gets an error. */
    public static List<CheckedFile> readAll(List<PipelineFile> files) {
        if (files.size() > MAX_FILES) {
            throw new UsageException("the request has " + files.size() + " files, past the limit of " + MAX_FILES
                    + ": send them in parts");
        }
        Map<String, String> paths = new HashMap<>();
        List<CheckedFile> all = files.stream().map(CheckedFile::read).toList();
        for (CheckedFile file : all) {
            file.refuseCardNumbers();
            String other = file.flow().name().isEmpty()
                    ? null
                    : paths.putIfAbsent(file.flow().name(), file.file().getPath());
            if (other != null) {
                file.refuse(other + " has the name " + Span.quote(file.flow().name()) + " too: rename one");
            }
        }
        return all;
    }

    public ServerHost host(SourceHistory past) {
        return new ServerHost(this, past);
    }

    /** Compiles a file for its problems and its graph, and closes its sources again. One that is valid gets a further check before that. */
    public static CompiledFlow probe(CheckedFile file, Flow flow, ServerHost host, Consumer<CompiledFlow> whileOpen) {
        CompiledFlow compiled = file.compile(flow.bounded(), host);
        try (Closeable sources = compiled.sources()) {
            if (file.isValid()) {
                compiled.pipeline().explain(JobOptions.staged());
                whileOpen.accept(compiled);
            }
        } catch (InvalidPipelineException | IOException e) {
            file.refuse(String.valueOf(e.getMessage()));
        }
        return compiled;
    }
}
