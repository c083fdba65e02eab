package io.millrace.operators.internal.codegen;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of which each step's generated class gets a copy. The JIT then compiles it as if it had been written for that step:
 * its branches and calls have met only that step's rows and neighbours. It can be overridden, and has no lambda and no call of {@code
 * super}.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface PerStep {
    /**
     * Whether the JIT may inline it. That stops for good after some thousands of bytes, even for the smallest getter. So a method that
     * leads to much code, or to a user's, is better compiled by itself.
     */
    boolean inlined() default true;
}
