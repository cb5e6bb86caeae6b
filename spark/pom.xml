<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.tailfold</groupId>
    <artifactId>tailfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tailfold-spark</artifactId>
  <description>Runs formulas on Apache Spark.</description>

  <properties>
    <spark.version>4.3.0</spark.version>
    <test.options>"@${project.basedir}/../scripts/spark.options"</test.options>
    <!-- Javadoc, too, must read Spark from the class path. -->
    <legacyMode>true</legacyMode>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- Spark's own version. Avro would bring in an older core than the rest of Jackson. -->
      <dependency>
        <groupId>com.fasterxml.jackson.core</groupId>
        <artifactId>jackson-core</artifactId>
        <version>2.21.2</version>
      </dependency>
      <!-- jHDF would make it a runtime dependency, which the launcher's list leaves out. -->
      <dependency>
        <groupId>at.yawk.lz4</groupId>
        <artifactId>lz4-java</artifactId>
        <version>1.11.1</version>
        <scope>compile</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- Spark comes first, so that its versions of the libraries that both use are taken, as on a cluster. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql-api_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
      <exclusions>
        <!-- Its empty SparkContext and RDD would hide the real ones. -->
        <exclusion>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-connect-shims_2.13</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-files</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tailfold</groupId>
      <artifactId>tailfold-cli</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <!-- Spark's jars are not modules, so no descriptor can require them. -->
              <Automatic-Module-Name>org.tailfold.spark</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_LOCAL_HOSTNAME>localhost</SPARK_LOCAL_HOSTNAME>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- Tells the launcher which jars make up Spark. -->
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>compile</includeScope>
              <excludeGroupIds>org.tailfold,io.jhdf,de.siegmar,dev.hardwood,io.airlift,info.picocli,org.jfree</excludeGroupIds>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
    <finalName>${project.artifactId}</finalName>
  </build>

  <profiles>
    <!-- Maven fetches the tests' dependencies even when it skips the tests. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-sql_2.13</artifactId>
          <version>${spark.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
