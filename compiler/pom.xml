<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.tailfold</groupId>
    <artifactId>tailfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tailfold-compiler</artifactId>
  <description>From a formula's text to loop code, and the reference interpreter.</description>
</project>
