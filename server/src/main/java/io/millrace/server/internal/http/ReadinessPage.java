package io.millrace.server.internal.http;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import com.linecorp.armeria.common.HttpRequest;
import com.linecorp.armeria.common.HttpResponse;
import com.linecorp.armeria.common.HttpStatus;
import com.linecorp.armeria.common.MediaType;
import com.linecorp.armeria.server.HttpService;
import com.linecorp.armeria.server.ServiceRequestContext;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.JobDetail;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.Readiness;
import io.millrace.server.internal.jobs.Scheduler;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Says whether every job, or the one that the path names, does what is wanted of it.
 *
 * @param hasToken whether a request may be told names and causes
 */
record ReadinessPage(Scheduler scheduler, Predicate<HttpRequest> hasToken) implements HttpService {
    /** A job that was stopped, or has finished, is as it should be. So is one that waits only for rows, which no other server would get either. */
    static boolean isReady(Job job) {
        return job.getObstaclesCount() == 0
                ? job.getState() != Job.State.STARTING
                : job.getObstaclesList().stream()
                        .allMatch(obstacle -> obstacle.getReason() == Obstacle.Reason.QUIET_INPUT);
    }

    @Override
    public HttpResponse serve(ServiceRequestContext context, HttpRequest request) {
        Optional<String> name = Optional.ofNullable(context.pathParam("name"));
        return HttpResponse.of(CompletableFuture.supplyAsync(
                () -> answer(name, hasToken.test(request)), context.blockingTaskExecutor()));
    }

    private HttpResponse answer(Optional<String> name, boolean tellsAll) {
        List<Job> jobs = scheduler.list().stream()
                .map(JobDetail::getJob)
                .filter(job -> name.orElse(job.getName()).equals(job.getName()))
                .toList();

        // A job that is not there is not ready.
        boolean isReady = jobs.stream().allMatch(ReadinessPage::isReady) && (name.isEmpty() || !jobs.isEmpty());
        Readiness.Builder readiness = Readiness.newBuilder().setReady(isReady).setTimeMs(System.currentTimeMillis());
        if (tellsAll) {
            jobs.stream()
                    .filter(job -> !isReady(job) || job.getObstaclesCount() > 0)
                    .forEach(job -> readiness.addJobs(job.toBuilder().clearSamples()));
        }
        try {
            return HttpResponse.of(
                    isReady ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE,
                    MediaType.JSON_UTF_8,
                    JsonFormat.printer()
                                    .includingDefaultValueFields()
                                    .omittingInsignificantWhitespace()
                                    .print(readiness)
                            + "\n");
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }
}
