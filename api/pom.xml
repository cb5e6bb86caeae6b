<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.tailfold</groupId>
    <artifactId>tailfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tailfold</artifactId>
  <description>The public API.</description>

  <properties>
    <test.forks>2</test.forks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-compiler</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-cpu</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-gpu</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
