<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.tailfold</groupId>
    <artifactId>tailfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tailfold-archive</artifactId>
  <packaging>pom</packaging>
  <description>The command, the clients and the examples, ready to unpack.</description>

  <properties>
    <!-- A folder with the files Apache-2.0 and LGPL-2.1, which the libraries' jars lack. -->
    <licence.texts>/usr/share/common-licenses</licence.texts>
    <java.command>${java.home}/bin/java</java.command>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-spark</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- The LGPL asks for the library's sources. -->
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>jfreechart</includeArtifactIds>
              <classifier>sources</classifier>
              <outputDirectory>${project.build.directory}/licenses</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <!-- Writes the shell's completion from the commands' options. -->
          <execution>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.command}</executable>
              <arguments>
                <argument>-cp</argument>
                <classpath/>
                <argument>picocli.AutoComplete</argument>
                <argument>--force</argument>
                <argument>--completionScript=${project.build.directory}/tailfold.bash</argument>
                <argument>org.tailfold.cli.TailfoldCommand</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>assembly.xml</descriptor>
              </descriptors>
              <finalName>tailfold-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- A bare name is looked for in the JDK that the parent's profile finds. -->
    <profile>
      <id>older-java</id>
      <activation>
        <jdk>(,25)</jdk>
      </activation>
      <properties>
        <java.command>java</java.command>
      </properties>
    </profile>
  </profiles>
</project>
