/** From a formula's text to loop code. It has no API: a package is exported only to Tailfold's own modules. */
module org.tailfold.compiler {
    requires static transitive org.jspecify;

    exports org.tailfold.compiler.backend to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu,
            org.tailfold.spark;
    exports org.tailfold.compiler.check to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.codegen to
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.data to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu,
            org.tailfold.spark;
    exports org.tailfold.compiler.error to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu,
            org.tailfold.spark;
    exports org.tailfold.compiler.expr to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.formula to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu,
            org.tailfold.spark;
    exports org.tailfold.compiler.group to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.guarded to
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.interpret to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.loop to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.lower to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.math to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.order to
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.passes to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.plan to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.planner to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.polynomial to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.reduce to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.runtime to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu,
            org.tailfold.spark;
    exports org.tailfold.compiler.recur to
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.schedule to
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.search to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.slide to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.stage to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.syntax to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.text to
            org.tailfold,
            org.tailfold.cpu,
            org.tailfold.gpu;
    exports org.tailfold.compiler.transform to
            org.tailfold.cpu,
            org.tailfold.gpu;
}
