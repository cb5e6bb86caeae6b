<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.tailfold</groupId>
    <artifactId>tailfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tailfold-gpu</artifactId>
  <description>The GPU back ends: the kernel writer and the drivers.</description>

  <dependencies>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-compiler</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
