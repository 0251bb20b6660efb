package io.flusslite.contract;

import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What {@link PublicApi} promises, as lines that change when a caller would break. */
final class JavaSurface {
    private static final Set<String> OF_EVERY_OBJECT =
            Set.of("equals", "hashCode", "toString", "values", "valueOf");

    private final List<JavaClass> types =
            new ClassFileImporter()
                            .importPackages(
                                    "io.flusslite.common",
                                    "io.flusslite.client",
                                    "io.flusslite.flink",
                                    "io.flusslite.testkit")
                            .stream()
                            .filter(type -> type.isAnnotatedWith(PublicApi.class))
                            .toList();

    Stream<String> lines() {
        return types.stream()
                .flatMap(
                        type ->
                                Stream.concat(shape(type), members(type).map(JavaSurface::describe))
                                        .map(line -> "java " + type.getName() + ": " + line))
                .map(line -> line.replaceAll("java\\.(lang|util|time)\\.(?=[A-Z])", ""));
    }

    /** Each promised member that takes or gives an internal type of ours. */
    List<String> leaks() {
        return types.stream()
                .flatMap(JavaSurface::members)
                .flatMap(
                        member ->
                                member.getAllInvolvedRawTypes().stream()
                                        .filter(type -> type.getName().startsWith("io.flusslite."))
                                        .filter(type -> !type.isAnnotatedWith(PublicApi.class))
                                        .map(
                                                type ->
                                                        member.getFullName()
                                                                + " has "
                                                                + type.getName()))
                .toList();
    }

    private static Stream<String> shape(JavaClass imported) {
        Class<?> type = imported.reflect();
        Stream<String> supertypes =
                imported.getAllClassesSelfIsAssignableTo().stream()
                        .filter(other -> !other.equals(imported))
                        .filter(
                                other ->
                                        !other.getName().startsWith("io.flusslite.")
                                                || other.isAnnotatedWith(PublicApi.class))
                        .filter(other -> !other.getName().matches("java.lang.(Object|constant.*)"))
                        .map(other -> "is a " + other.getName());
        String kind = Modifier.isPublic(type.getModifiers()) ? "public" : "hidden";
        if (type.isInterface() && !type.isSealed()) {
            // One line for all, since a new one breaks every class that implements it.
            kind +=
                    Stream.of(type.getMethods())
                            .filter(method -> Modifier.isAbstract(method.getModifiers()))
                            .map(Method::getName)
                            .sorted()
                            .collect(joining(", ", " interface that asks for ", ""));
        }
        return Stream.concat(Stream.of(kind), supertypes);
    }

    private static Stream<JavaMember> members(JavaClass type) {
        return type.getMembers().stream()
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(member -> !member.getModifiers().contains(JavaModifier.SYNTHETIC))
                .filter(member -> !member.isAnnotatedWith(Internal.class))
                .filter(member -> !isImplied(member))
                .filter(
                        member ->
                                member instanceof JavaField
                                        || member instanceof JavaMethod
                                        || member.isAnnotatedWith(PublicApi.class));
    }

    private static boolean isImplied(JavaMember member) {
        return OF_EVERY_OBJECT.contains(member.getName())
                && (member.getOwner().isEnum() || !member.getName().startsWith("value"));
    }

    private static String describe(JavaMember member) {
        String prefix = member.getModifiers().contains(JavaModifier.STATIC) ? "static " : "";
        if (member instanceof JavaField field) {
            return prefix + field.reflect().getGenericType().getTypeName() + " " + field.getName();
        }
        Executable code = (Executable) ((JavaCodeUnit) member).reflect();
        String parameters =
                names(code.getGenericParameterTypes()) + (code.isVarArgs() ? "..." : "");
        String thrown = names(code.getGenericExceptionTypes());
        String head =
                code instanceof Constructor
                        ? "new"
                        : ((Method) code).getGenericReturnType().getTypeName()
                                + " "
                                + code.getName();
        return prefix
                + head
                + "("
                + parameters
                + ")"
                + (thrown.isEmpty() ? "" : " throws " + thrown);
    }

    private static String names(Type[] types) {
        return Stream.of(types).map(Type::getTypeName).collect(joining(", "));
    }
}
