package io.millrace.operators.internal.codegen;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method that is copied into each step's generated class. The JIT then profiles and compiles each copy for that
 * step alone, so its branches and call sites see only that step's rows and neighbours. The method must be overridable,
 * and have no lambda and no call of {@code super}.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface PerStep {
    /**
     * Whether the JIT may inline it. After some thousands of bytes in one compilation the JIT stops inlining, even
     * getters. So a method that leads to much code, or to a user's, is better compiled by itself.
     */
    boolean inlined() default true;
}
