package org.tailfold.spark;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.SparkBuildInfo;
import org.junit.jupiter.api.Test;

class SparkVersionTest {
    @Test
    void java25NeedsSpark42() {
        for (String old : List.of("3.5.7", "4.0.1", "4.1.12", "4.1.0-amzn-1")) {
            assertThatThrownBy(() -> SparkVersion.requireSupported(old))
                    .hasMessageContainingAll("Spark " + old, "Java 25", "4.2 or later");
        }
        for (String version :
                List.of(SparkBuildInfo.spark_version(), "4.2.0", "4.2.0-amzn-0", "4.10.0", "5.0.0-SNAPSHOT")) {
            assertThatCode(() -> SparkVersion.requireSupported(version)).doesNotThrowAnyException();
        }
    }
}
