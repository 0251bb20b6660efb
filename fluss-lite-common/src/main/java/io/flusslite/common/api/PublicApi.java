package io.flusslite.common.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Keeps working in every later release. Whatever lacks this mark is internal, even if it is public
 * to the compiler, and may change in any release.
 *
 * <p>On a type it covers the public methods and fields that are not {@link Internal}. Constructors
 * and nested types need a mark of their own, so that a record that is only returned can grow. An
 * enum may gain constants, and a sealed type subtypes.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.CONSTRUCTOR})
public @interface PublicApi {}
