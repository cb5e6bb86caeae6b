package org.tailfold.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A format that is not read is named, with the way to convert it, whatever the file is called. */
class UnreadFormatsTest {
    private final Path path;

    @AutoClose
    private final Folder folder;

    UnreadFormatsTest(@TempDir Path path) {
        this.path = path;
        this.folder = new Folder(path);
    }

    private void assertNamed(String name, byte[] bytes, String words) throws IOException {
        for (String file : List.of(name, "x.csv", "x.h5")) {
            folder.write(file, bytes);
            folder.assertRefused(file + ":a", words);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "x.nc, 0, 43444601, classic netCDF file; convert it to netCDF-4",
        "x.hdf, 0, 0e031301, HDF4 file; convert it to HDF5 with h4toh5",
        "x.xls, 0, d0cf11e0a1b11ae1, save its sheet as .csv",
        "x.feather, 0, 4152524f57310000, Feather or Arrow table; use pandas.read_feather",
        "x.pkl, 0, 800595, Python pickle",
        "x.pickle, 0, 8002636e756d7079, Python pickle",
        "x.tdms, 0, 5444536d0e000000, TDMS file; convert it to HDF5",
        "x.grib2, 0, 4752494200000002, GRIB file",
        "x.abf, 0, 414246320000, Axon ABF",
        "x.nii, 344, 6e2b3100, NIfTI image",
        "x.dcm, 128, 4449434d0200, DICOM image",
        "x.tif, 0, 49492a00, TIFF",
        "x.flac, 0, 664c6143, FLAC audio; convert it to WAV",
        "x.mp3, 0, fffb9064, convert its sound to WAV",
        "x.m4a, 3, 2066747970, convert its sound to WAV",
        "x.sav, 0, 24464c3240, SPSS",
        "x.csv.bz2, 0, 425a6839314159265359, bunzip2",
        "x.csv.xz, 0, fd377a585a00, unxz",
        "x.csv.zst, 0, 28b52ffd, unzstd",
        "x.tar, 257, 757374617200, archive; unpack it"
    })
    void byItsSignature(String name, int offset, String signature, String words) throws IOException {
        assertNamed(name, Samples.hex("00".repeat(offset) + signature + "00".repeat(30)), words);
    }

    @ParameterizedTest
    @CsvSource({
        "x.xlsx, [Content_Types].xml, '', Excel or OpenDocument file; save its sheet as .csv",
        "x.xlsx, xl/_rels/workbook.xml.rels, '', Excel or OpenDocument",
        "x.ods, mimetype, application/vnd.oasis.opendocument.spreadsheet, Excel or OpenDocument",
        "x.pt, x/data.pkl, '', PyTorch file",
        "x.zip, x.csv, 1, zip archive; unpack it"
    })
    void aZipByItsFirstMember(String name, String member, String text, String words) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setLevel(0);
            zip.putNextEntry(new ZipEntry(member));
            zip.write(text.getBytes(ISO_8859_1));
        }
        assertNamed(name, bytes.toByteArray(), words);
    }

    @Test
    void gzipByWhatItHolds() throws IOException {
        assertNamed("x.csv.gz", gzip("a,b\n1,2\n"), "gzip; unpack it first");
        assertNamed("x.rds", gzip("X\n\0\0\0\3\0\4"), "load it in R");
        assertNamed("x.RData", gzip("RDX3\nX\n\0"), "load it in R");
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(ISO_8859_1));
        }
        return bytes.toByteArray();
    }

    @Test
    void fitsThoughItStartsAsText() throws IOException {
        assertNamed(
                "x.fits", "%-2880s".formatted("SIMPLE  = %20s".formatted("T")).getBytes(ISO_8859_1), "FITS file");
    }

    @ParameterizedTest
    @CsvSource({"PAR1", "PARE", "GRIB", "TDSm", "ABF2", "FEA1", "RDX2", "ARROW1", "SIMPLE", "ID3"})
    void aColumnMayBeNamedLikeASignature(String name) throws IOException {
        folder.write("x.csv", (name + "\n1\n2\n").getBytes(ISO_8859_1));
        assertThat(folder.read("x.csv:" + name).toDoubleArray()).containsExactly(1, 2);
    }

    @ParameterizedTest
    @CsvSource({
        "x.zarr, zarr.json, a Zarr store; read it with zarr",
        "x.parquet, part-0.parquet, a folder of Parquet files; name one",
        "x, a.npy, it is a folder"
    })
    void aFolderByWhatItHolds(String name, String member, String words) throws IOException {
        Files.createFile(Files.createDirectory(path.resolve(name)).resolve(member));
        try (Sources sources = new Sources()) {
            for (String rest : List.of("", ":a[0]")) {
                assertThatThrownBy(() -> sources.value(path.resolve(name) + rest))
                        .hasMessageContaining(words);
            }
        }
    }
}
