package io.millrace.connectors.kafka.internal.client;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Sorts the failures of Kafka's clients into those that pass and those that don't, and words them without secrets. */
public final class KafkaErrors {
    private static final int MAX_CAUSES = 16;

    /** Beside the retriable ones, those that a new producer fixes. A transaction that an outage has timed out is fenced, for one. */
    private static final List<Class<?>> PASSING = List.of(
            RetriableException.class,
            ApplicationRecoverableException.class,
            TransactionAbortableException.class,
            TransactionAbortedException.class,
            InvalidTxnStateException.class,
            OutOfOrderSequenceException.class);

    private static final List<Class<?>> OF_A_RECORD = List.of(
            RecordTooLargeException.class,
            RecordBatchTooLargeException.class,
            InvalidRecordException.class,
            InvalidTimestampException.class);

    private KafkaErrors() {}

    public static IOException of(TopicAddress topic, Throwable failure) {
        if (isOfAMissingTopic(failure)) {
            return new UnavailableException(
                    "there is no topic '" + topic.name() + "' at " + topic.servers()
                            + ": create it, or correct its name",
                    topic.settings().hideIn(failure));
        }
        return of(topic.toString(), topic.settings(), failure);
    }

    static IOException of(String target, ClientSettings settings, Throwable failure) {
        if (has(failure, List.of(InterruptedException.class, InterruptException.class))) {
            Thread.currentThread().interrupt();
            return new InterruptedIOException("the wait for " + target + " was interrupted");
        }
        // Its parser quotes whatever word it stumbles on, which may be part of a password.
        if (causes(failure)
                .flatMap(cause -> Arrays.stream(cause.getStackTrace()))
                .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"))) {
            return new IOException(
                    "can't use " + target
                            + ": sasl.jaas.config can't be parsed; write it as LoginModule required username=\"...\" password=\"${VAR}\";");
        }
        Exception cause = settings.hideIn(failure);
        String reason = reason(settings, failure);
        if (has(failure, List.of(AuthenticationException.class, AuthorizationException.class))) {
            return new IOException(
                    target + " refuses this client (" + reason + "): check its credentials, certificates and rights",
                    cause);
        }
        boolean isUnresolved = causes(failure)
                .anyMatch(each -> each instanceof ConfigException
                        && String.valueOf(each.getMessage()).contains("No resolvable bootstrap urls"));
        if (isUnresolved || has(failure, PASSING)) {
            return new UnavailableException(
                    "can't reach " + target + " (" + reason
                            + "): check that the broker is up, and its address and security.protocol",
                    cause);
        }
        return new IOException("can't use " + target + ": " + reason, cause);
    }

    static boolean isOfAMissingTopic(Throwable failure) {
        return has(failure, List.of(UnknownTopicOrPartitionException.class));
    }

    public static boolean isOfARecord(Throwable failure) {
        return has(failure, OF_A_RECORD);
    }

    public static boolean isOfATimestamp(Throwable failure) {
        return has(failure, List.of(InvalidTimestampException.class));
    }

    public static boolean isOfAnInvalidRecord(Throwable failure) {
        return has(failure, List.of(InvalidRecordException.class));
    }

    public static boolean isOfAnOutage(Throwable failure) {
        return has(failure, List.of(RetriableException.class));
    }

    static boolean has(Throwable failure, List<Class<?>> kinds) {
        return causes(failure).anyMatch(cause -> kinds.stream().anyMatch(kind -> kind.isInstance(cause)));
    }

    public static String reason(TopicAddress topic, Throwable failure) {
        return reason(topic.settings(), failure);
    }

    private static String reason(ClientSettings settings, Throwable failure) {
        return settings.hideIn(causes(failure)
                .filter(cause -> !(cause instanceof ExecutionException))
                .map(cause -> Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName()))
                .filter(message -> !message.startsWith("Call(callName="))
                .map(message -> message.replaceFirst("\\.( Call: .*)?$", ""))
                .distinct()
                .collect(Collectors.joining(": ")));
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }
}
