/** Reads and writes arrays in users' file formats. */
module org.tailfold.files {
    requires transitive org.tailfold;
    requires aircompressor;
    requires com.ning.compress.lzf;
    requires de.siegmar.fastcsv;
    requires dev.hardwood.core;
    requires io.jhdf;

    // jHDF needs these, but has no descriptor to say so.
    requires org.apache.commons.lang3;
    requires org.slf4j;

    exports org.tailfold.files;
}
