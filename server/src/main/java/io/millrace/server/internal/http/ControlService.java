package io.millrace.server.internal.http;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.millrace.engine.UnavailableException;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.access.Connections;
import io.millrace.server.internal.access.PathCompleter;
import io.millrace.server.internal.access.UnknownNameException;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.ConnectionHealth;
import io.millrace.server.internal.api.ConnectionRequest;
import io.millrace.server.internal.api.ControlGrpc;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.JobRequest;
import io.millrace.server.internal.api.ListConnectionsRequest;
import io.millrace.server.internal.api.ListConnectionsResponse;
import io.millrace.server.internal.api.ListJobsRequest;
import io.millrace.server.internal.api.ListJobsResponse;
import io.millrace.server.internal.api.ListPathsRequest;
import io.millrace.server.internal.api.ListPathsResponse;
import io.millrace.server.internal.api.PreviewRequest;
import io.millrace.server.internal.api.PreviewResponse;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.api.ValidateRequest;
import io.millrace.server.internal.api.ValidateResponse;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.ViewResponse;
import io.millrace.server.internal.api.WhyRequest;
import io.millrace.server.internal.api.WhyResponse;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.check.Preview;
import io.millrace.server.internal.jobs.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** The control API. Each call runs on a thread that may block. */
public final class ControlService extends ControlGrpc.ControlImplBase {
    private static final int MAX_PREVIEWS = 4;

    private final Scheduler scheduler;
    private final PipelineChecker checker;
    private final Connections connections;
    private final Consumer<String> log;
    private final Semaphore previews = new Semaphore(MAX_PREVIEWS);

    public ControlService(Scheduler scheduler, PipelineChecker checker, Connections connections, Consumer<String> log) {
        this.log = log;
        this.scheduler = scheduler;
        this.checker = checker;
        this.connections = connections;
    }

    @Override
    public void validate(ValidateRequest request, StreamObserver<ValidateResponse> reply) {
        answer(reply, () -> checker.validate(request));
    }

    @Override
    public void plan(ApplyRequest request, StreamObserver<ApplyResponse> reply) {
        answer(reply, () -> scheduler.plan(request));
    }

    @Override
    public void apply(ApplyRequest request, StreamObserver<ApplyResponse> reply) {
        answer(reply, () -> scheduler.apply(request));
    }

    @Override
    public void preview(PreviewRequest request, StreamObserver<PreviewResponse> reply) {
        answer(reply, () -> {
            if (!previews.tryAcquire()) {
                throw new UnavailableException(
                        MAX_PREVIEWS + " previews are running already: try again in a moment", null);
            }
            try {
                return Preview.run(request, checker);
            } finally {
                previews.release();
            }
        });
    }

    @Override
    public void listJobs(ListJobsRequest request, StreamObserver<ListJobsResponse> reply) {
        answer(
                reply,
                () -> ListJobsResponse.newBuilder()
                        .addAllJobs(
                                scheduler.list().stream().map(JobDetail::getJob).toList())
                        .build());
    }

    @Override
    public void getJob(JobRequest request, StreamObserver<JobDetail> reply) {
        answer(reply, () -> scheduler.detail(request.getName()));
    }

    @Override
    public void stopJob(JobRequest request, StreamObserver<Job> reply) {
        answer(reply, () -> scheduler.stop(request.getName()));
    }

    @Override
    public void startJob(StartJobRequest request, StreamObserver<Job> reply) {
        answer(reply, () -> scheduler.start(request));
    }

    @Override
    public void deleteJob(JobRequest request, StreamObserver<Job> reply) {
        answer(reply, () -> scheduler.delete(request.getName()));
    }

    @Override
    public void tap(TapRequest request, StreamObserver<TapResponse> reply) {
        answer(reply, () -> scheduler.tap(request));
    }

    @Override
    public void getView(ViewRequest request, StreamObserver<ViewResponse> reply) {
        answer(reply, () -> scheduler.view(request));
    }

    @Override
    public void why(WhyRequest request, StreamObserver<WhyResponse> reply) {
        answer(reply, () -> scheduler.why(request, Context.current()::isCancelled));
    }

    @Override
    public void listConnections(ListConnectionsRequest request, StreamObserver<ListConnectionsResponse> reply) {
        answer(
                reply,
                () -> ListConnectionsResponse.newBuilder()
                        .addAllConnections(connections.list())
                        .build());
    }

    @Override
    public void saveConnection(Connection request, StreamObserver<Connection> reply) {
        answer(reply, () -> connections.save(request));
    }

    @Override
    public void deleteConnection(ConnectionRequest request, StreamObserver<Connection> reply) {
        answer(reply, () -> {
            String name = request.getName();
            List<String> users = scheduler.using(name);
            if (!users.isEmpty()) {
                throw new UsageException("the connection " + Span.quote(name) + " is used by "
                        + String.join(", ", users) + ": change or delete those pipelines first");
            }
            return connections.delete(name);
        });
    }

    @Override
    public void checkConnection(ConnectionRequest request, StreamObserver<ConnectionHealth> reply) {
        answer(reply, () -> connections.check(request.getName()));
    }

    @Override
    public void listPaths(ListPathsRequest request, StreamObserver<ListPathsResponse> reply) {
        answer(
                reply,
                () -> ListPathsResponse.newBuilder()
                        .addAllPaths(PathCompleter.startingWith(request.getPrefix(), checker.places(), checker.files()))
                        .build());
    }

    private <T> void answer(StreamObserver<T> reply, Callable<T> work) {
        T answer;
        try {
            answer = work.call();
        } catch (Exception e) {
            Status status = statusOf(e);
            if (status.getCode() == Status.Code.INTERNAL) {
                log.accept("warning: a call failed: " + UsageException.withoutSecrets(e.toString()));
            }
            reply.onError(status.withDescription(UsageException.withoutSecrets(
                            e instanceof Diagnosed
                                    ? Diagnostic.of(e).text(ServerWording.INSTANCE)
                                    : Objects.requireNonNullElse(e.getMessage(), e.toString())))
                    .asException());
            return;
        }
        reply.onNext(answer);
        reply.onCompleted();
    }

    private static Status statusOf(Exception failure) {
        if (failure instanceof UnknownNameException) {
            return Status.NOT_FOUND;
        }
        return failure instanceof IllegalArgumentException
                ? Status.INVALID_ARGUMENT
                : failure instanceof UnavailableException || failure instanceof DiagnosedIOException
                        ? Status.UNAVAILABLE
                        : Status.INTERNAL;
    }
}
