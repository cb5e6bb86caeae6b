/**
 * Compiles index formulas into fused CPU and GPU kernels, and runs them. On the module path, start Java with
 * {@code --add-modules jdk.incubator.vector --enable-native-access=org.tailfold,org.tailfold.gpu}.
 */
module org.tailfold {
    requires jdk.management;
    requires org.tailfold.compiler;
    requires org.tailfold.cpu;
    requires org.tailfold.gpu;
    requires static transitive org.jspecify;

    exports org.tailfold;
    exports org.tailfold.tasks to
            org.tailfold.spark;
}
