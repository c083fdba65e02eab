package io.millrace.row.diagnostic;

import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Something that a user can set, which each front end has its own name for. Immutable.
 *
 * @param name in camel case, as a pipeline file has it or would have it
 * @param method the Java method that sets it, after its class
 * @param arguments gives that method's arguments for a value
 * @param input the source that it is meant for, where a front end has to name that with the value; else empty
 */
public record Setting(Scope scope, String name, String method, UnaryOperator<String> arguments, String input) {
    /** What a setting applies to. */
    public enum Scope {
        /** One source. */
        SOURCE,
        /** One sink. */
        SINK,
        /** The client of a server. */
        CONNECTION,
        /** A whole pipeline. */
        PIPELINE,
        /** One start of a job that has a journal. */
        START,
        /** The program that runs the job, or reads its journal. */
        HOST,
        /** Only Java code, since no front end has it. */
        CODE
    }

    /** A setting whose value is written the same in Java as in a pipeline file. */
    public Setting(Scope scope, String name, String method) {
        this(scope, name, method, value -> value);
    }

    /** A setting that names no input. */
    public Setting(Scope scope, String name, String method, UnaryOperator<String> arguments) {
        this(scope, name, method, arguments, "");
    }

    /** The same setting of one source, by its name in the pipeline. */
    public Setting ofInput(String source) {
        return new Setting(scope, name, method, arguments, source);
    }

    /** A remedy that names this setting alone: a switch, or one whose value the user has to choose. */
    public Remedy advise(String advice) {
        return advise(advice, "");
    }

    /** A remedy that tells the user to give this setting a certain value. */
    public Remedy advise(String advice, String value) {
        return new Remedy(advice, Optional.of(this), value);
    }
}
