package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is public must be able to grow without breaking a caller. */
class PublicSurfaceTest {
    @Test
    void holdsNoRecordSealedTypeConstructorOrInternalType() throws Exception {
        List<String> names;
        try (Stream<Path> files = Files.list(Path.of("src/main/java/org/tailfold"))) {
            names = files.map(file -> file.getFileName().toString().replace(".java", ""))
                    .filter(name -> Character.isUpperCase(name.charAt(0)))
                    .toList();
        }
        assertThat(names).contains("Engine");
        for (String name : names) {
            Class<?> type = Class.forName("org.tailfold." + name);
            if (Modifier.isPublic(type.getModifiers())) {
                assertThat(type.isRecord() || type.isSealed() || type.isInterface())
                        .as(name)
                        .isFalse();
                assertThat(type.getConstructors()).isEmpty();
                assertThat(type.getMethods())
                        .extracting(Method::toGenericString)
                        .noneMatch(PublicSurfaceTest::namesASubpackage);
            }
        }
    }

    private static boolean namesASubpackage(String signature) {
        return signature.matches(".*org\\.tailfold\\.[a-z].*");
    }
}
